// Hangul Word Processor 5, as in Hancom's "Hwp Document File Formats 5.0".
#include <fmt/core.h>

#include <set>

#include "base/ascii.h"
#include "formats/ole/binary.h"
#include "formats/ole/crypto.h"
#include "formats/ole/formats.h"
#include "formats/ole/inflate.h"

namespace windrow::formats::ole {
namespace {

enum Tag : uint8_t {
    binary_item = 18,
    paragraph_text = 67,
    control = 71,
    equation = 88,
    text_art = 90,
    tracked_change = 96,
};

struct Record {
    unsigned tag;
    std::string_view data;
};

Record take_record(ByteReader& reader) {
    constexpr uint32_t long_size = 0xFFF;
    const auto header = reader.fixed<uint32_t>();
    return {header & 0x3FF, reader.take(header >> 20 == long_size ? reader.fixed<uint32_t>() : header >> 20)};
}

std::string take_string(ByteReader& reader) {
    return from_utf16(reader.take(uint64_t{2} * reader.fixed<uint16_t>()));
}

std::string string_at(std::string_view data, size_t offset) {
    ByteReader reader(from(data, offset));
    return take_string(reader);
}

/// Most control characters start a run of eight that stands for a table, a field or the like.
std::string text_of_paragraph(std::string_view data) {
    enum Control : uint8_t { field_begin = 3, field_end, line_break = 10, end = 13, hyphen = 24 };
    std::string characters;
    for (ByteReader reader(data); reader.rest().size() >= 2;) {
        auto unit = reader.fixed<uint16_t>();
        if (unit < ' ') {
            if (unit != 0 && unit != line_break && unit != end && unit < hyphen) reader.take(14);
            if (unit == field_begin || unit == field_end) continue;
            unit = unit == hyphen ? '-' : unit == '\t' || unit == line_break ? unit : ' ';
        }
        characters += bytes_of(unit);
    }
    return from_utf16(characters);
}

/// A document "for distribution" hides its sections from editors. Each starts with its own key, scrambled
/// by the random numbers of Microsoft's C library.
std::string unlock_section(std::string_view section) {
    ByteReader reader(section);
    std::string block(part(take_record(reader).data, 0, 256));
    auto state = at<uint32_t>(block, 0);
    const size_t key_offset = 4 + (state & 0xF);
    const auto next = [&] { return (state = state * 214013 + 2531011) >> 16; };
    for (size_t offset = 0; offset < block.size();) {
        const uint32_t mask = next();
        for (size_t left = (next() & 0xF) + 1; left > 0 && offset < block.size(); --left, ++offset)
            block[offset] = static_cast<char>(block[offset] ^ mask);
    }
    return decrypt_aes(block.substr(key_offset, 16), {}, reader.rest());
}

class HwpReader {
  public:
    HwpReader(const Storage& root, Findings& findings)
        : root_(root), findings_(findings), options_(at<uint32_t>(root.head("FileHeader", 40), 36)) {}

    void read() {
        if ((options_ & (password | rights | certificate | certificate_rights)) != 0) throw_unknown_cipher();
        findings_.attempt([&] { read_sections(); });
        findings_.attempt([&] { read_records(unpacked(findings_.salvage(root_, "DocInfo"))); });
        findings_.attempt([&] { read_script(); });
        if (const auto items = root_.storage("BinData")) give_items(*items);
        if (root_.has("DocHistory")) findings_.note({Status::partial, "its earlier versions are not read"});
    }

  private:
    enum Option : uint16_t {
        compressed = 0x1,
        password = 0x2,
        for_distribution = 0x4,
        rights = 0x10,
        certificate = 0x100,
        certificate_rights = 0x400,
    };

    std::string unpacked(std::string stream) {
        if ((options_ & compressed) == 0 || stream.empty()) return stream;
        std::string bytes;
        findings_.attempt(
            [&] { Deflated{.bytes = stream, .framing = Deflated::Framing::none}.read_into(bytes); });
        return bytes;
    }

    void read_sections() {
        const bool is_locked = (options_ & for_distribution) != 0;
        const auto folder = root_.storage(is_locked ? "ViewText" : "BodyText");
        if (!folder) throw Trouble(Status::corrupt, "its text is missing");
        std::vector<std::string> names = folder->names();
        // Section10 comes after Section9.
        std::ranges::stable_sort(names, {}, [](const std::string& name) { return name.size(); });
        for (const std::string& name : names) {
            const std::string stream = findings_.salvage(*folder, name);
            findings_.attempt([&] { read_records(unpacked(is_locked ? unlock_section(stream) : stream)); });
        }
    }

    void read_records(std::string_view bytes) {
        for (ByteReader reader(bytes); reader.rest().size() >= 4;) {
            const Record record = take_record(reader);
            findings_.attempt([&] { read_record(record.tag, record.data); });
        }
    }

    void read_record(unsigned tag, std::string_view data) {
        switch (tag) {
            case binary_item: return read_item_entry(data);
            case paragraph_text: return findings_.line(text_of_paragraph(data));
            case control: return read_control(data);
            case equation: return findings_.line(string_at(data, 4));
            case text_art: return findings_.line(string_at(data, 32));
            case tracked_change: return findings_.flag(flags::revisions);
            default: return;
        }
    }

    /// A control's four-letter name is stored backwards.
    void read_control(std::string_view data) {
        ByteReader reader(data);
        const std::string_view name = reader.take(4);
        if (name == "klh%") {  // A hyperlink, whose punctuation is escaped.
            std::string target = string_at(data, 9);
            std::erase(target, '\\');
            findings_.line(target.substr(0, target.find(';')));
        } else if (name == "tudt") {  // Text with a reading above it.
            findings_.line(take_string(reader));
            findings_.line(take_string(reader));
        } else if (name == "tmct") {  // A hidden comment, whose paragraphs follow.
            findings_.flag(flags::hidden);
        }
    }

    void read_item_entry(std::string_view data) {
        enum Packing : uint8_t { as_document, always };
        const auto properties = at<uint16_t>(data, 0);
        if ((properties & 0xF) == 0) return findings_.line(string_at(data, 2));  // A link.
        const unsigned packing = properties >> 4 & 3;
        if (packing != as_document && (packing == always) != ((options_ & compressed) != 0))
            unlike_document_.insert(fmt::format("bin{:04x}", at<uint16_t>(data, 2)));
    }

    void read_script() {
        const auto scripts = root_.storage("Scripts");
        if (!scripts || (options_ & for_distribution) != 0) return;
        const std::string bytes = unpacked(findings_.salvage(*scripts, "DefaultJScript"));
        if (bytes.empty()) return;
        ByteReader reader(bytes);
        reader.take(uint64_t{2} * reader.fixed<uint32_t>());  // The program's own declarations.
        const std::string source = from_utf16(reader.take(uint64_t{2} * reader.fixed<uint32_t>()));
        // Every new document has this stub.
        if (trim(source) != "function OnDocument_New()\r\n{\r\n\t//todo : \r\n}") findings_.line(source);
    }

    void give_items(const Storage& items) {
        for (const std::string& name : items.names()) {
            const std::string lower = to_lower(name);
            const bool is_packed =
                ((options_ & compressed) != 0) != unlike_document_.contains(lower.substr(0, lower.find('.')));
            // An object has its size before it.
            size_t unwanted = lower.ends_with(".ole") ? 4 : 0;
            findings_.child({}, unwanted > 0 ? "object" : "picture", [&](const Storage::Take& take) {
                const auto pass = [&](std::string_view bytes) {
                    const size_t skipped = std::min(unwanted, bytes.size());
                    unwanted -= skipped;
                    take(bytes.substr(skipped));
                };
                const std::string stored = items.read(name).value_or("");
                if (!is_packed) return pass(stored);
                Deflated{.bytes = stored, .framing = Deflated::Framing::none}.read(pass);
            });
        }
    }

    const Storage& root_;
    Findings& findings_;
    uint32_t options_;
    /// The items that are compressed though the document is not, or the reverse.
    std::set<std::string> unlike_document_;
};

}  // namespace

void read_hwp(const Storage& root, const Input& /*input*/, Findings& findings) {
    HwpReader(root, findings).read();
}

}  // namespace windrow::formats::ole
