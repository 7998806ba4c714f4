// OneNote sections, as in [MS-ONESTORE] and [MS-ONE]. Every revision in the file is read, so earlier wordings
// are found too; each distinct paragraph is given once.
#include <array>
#include <set>
#include <unordered_set>

#include "formats/ole/binary.h"
#include "formats/ole/formats.h"
#include "formats/ole/onenote_package.h"

namespace windrow::formats::ole {
namespace {

constexpr int deepest = 64;

/// A range of the file.
struct Chunk {
    uint64_t offset = 0;
    uint64_t size = 0;
};

Chunk take_chunk(ByteReader& reader, size_t offset_size, size_t size_size) {
    Chunk chunk;
    std::memcpy(&chunk.offset, reader.take(offset_size).data(), offset_size);
    std::memcpy(&chunk.size, reader.take(size_size).data(), size_size);
    return chunk;
}

/// The chunk that a node refers to, in the form that its header states.
Chunk take_reference(ByteReader& reader, uint32_t header) {
    constexpr std::array<size_t, 4> offset_sizes = {8, 4, 2, 4};
    constexpr std::array<size_t, 4> size_sizes = {4, 8, 1, 2};
    const unsigned offset_form = (header >> 23) & 3;
    const unsigned size_form = (header >> 25) & 3;
    const Chunk chunk = take_chunk(reader, offset_sizes.at(offset_form), size_sizes.at(size_form));
    return {chunk.offset * (offset_form >= 2 ? 8 : 1), chunk.size * (size_form >= 2 ? 8 : 1)};
}

class SectionReader {
  public:
    SectionReader(const Content& content, Findings& findings) : content_(content), findings_(findings) {}

    void read() {
        constexpr uint32_t revision_store = 0x109ADD3F;
        const std::string header = load_chunk({0, 184});
        ByteReader root(from(header, 172));
        findings_.attempt([&] {
            if (at<uint32_t>(header, 48) != revision_store) return read_package();
            read_list(take_chunk(root, 8, 4), 0);
        });
        if (is_encrypted_) throw Trouble(Status::encrypted, "Windrow cannot open a locked OneNote section");
        for (const std::string& author : authors_) findings_.value(Field::author, author);
        if (!files_.empty()) findings_.expect_children(files_.size());
        for (const Chunk file : files_)
            findings_.child({}, "file", [&](const Storage::Take& take) { copy_file(file, take); });
    }

  private:
    /// Chunks do not overlap, so a sound file is never read more than once over.
    void spend(Chunk chunk) {
        if (chunk.offset > content_.size() || chunk.size > content_.size() - chunk.offset)
            throw Trouble(Status::corrupt, "it is cut short");
        if ((spent_ += chunk.size) > 2 * content_.size()) throw Trouble(Status::corrupt, "its parts overlap");
    }

    std::string load_chunk(Chunk chunk) {
        constexpr uint64_t largest = uint64_t{256} << 20;
        spend(chunk);
        if (chunk.size > largest) throw Trouble(Status::limit, "one of its parts is over 256 MiB");
        std::string buffer;
        return std::string(content_.read(chunk.offset, chunk.size, buffer));
    }

    bool is_new(Chunk chunk) { return chunk.size > 0 && seen_.insert(chunk.offset).second; }

    void read_package() {
        const std::string bytes = load_chunk({0, content_.size()});
        for_each_packaged_object(bytes, [&](std::string_view object, bool is_file) {
            if (is_file) return findings_.child({}, "file", object);
            findings_.attempt([&] { read_object(object); });
        });
    }

    void read_list(Chunk fragment, int depth) {
        constexpr uint64_t magic = 0xA4567AB1F5F7F4C4;
        constexpr size_t header_size = 16;
        constexpr size_t trailer_size = 20;
        constexpr unsigned terminator = 0xFF;
        if (depth > deepest) throw Trouble(Status::limit, "its lists are nested too deeply");
        while (fragment.offset != UINT64_MAX && is_new(fragment)) {
            const std::string bytes = load_chunk(fragment);
            if (at<uint64_t>(bytes, 0) != magic)
                throw Trouble(Status::corrupt, "one of its lists is damaged");
            ByteReader nodes(part(bytes, header_size, bytes.size() - header_size - trailer_size));
            while (nodes.rest().size() >= 4) {
                const auto header = nodes.fixed<uint32_t>();
                if ((header & 0x3FF) == 0 || (header & 0x3FF) == terminator) break;
                const std::string_view node = nodes.take(((header >> 10) & 0x1FFF) - 4);
                findings_.attempt([&] { read_node(header, ByteReader(node), depth); });
            }
            ByteReader trailer(from(bytes, bytes.size() - trailer_size));
            fragment = take_chunk(trailer, 8, 4);
        }
    }

    void read_node(uint32_t header, ByteReader node, int depth) {
        constexpr unsigned refers_to_list = 2;
        if (((header >> 27) & 0xF) == refers_to_list)
            return read_list(take_reference(node, header), depth + 1);
        switch (header & 0x3FF) {
            case 0x7C: is_encrypted_ = true; return;
            case 0x94:
                if (const Chunk file = take_reference(node, header); is_new(file)) files_.push_back(file);
                return;
            case 0x2D:  // The ways to declare or revise an object.
            case 0x2E:
            case 0x41:
            case 0x42:
            case 0xA4:
            case 0xA5:
            case 0xC4:
            case 0xC5:
                if (const Chunk object = take_reference(node, header); !is_encrypted_ && is_new(object))
                    read_object(load_chunk(object));
                return;
            default: return;
        }
    }

    void read_object(std::string_view bytes) {
        ByteReader reader(bytes);
        const auto skip_ids = [&] {
            const auto header = reader.fixed<uint32_t>();
            reader.take(uint64_t{4} * (header & 0xFFFFFF));
            return header;
        };
        // The ids of objects; then, as each header says, those of object spaces and of contexts.
        if (skip_ids() >> 31 == 0 && ((skip_ids() >> 30) & 1) != 0) skip_ids();
        read_properties(reader, 0);
    }

    void read_properties(ByteReader& reader, int depth) {
        if (depth > deepest) throw Trouble(Status::limit, "its properties are nested too deeply");
        for (ByteReader ids(reader.take(uint64_t{4} * reader.fixed<uint16_t>())); !ids.done();) {
            const auto id = ids.fixed<uint32_t>();
            switch (const unsigned type = (id >> 26) & 0x1F) {
                case 0x3:  // Numbers of 1, 2, 4 and 8 bytes.
                case 0x4:
                case 0x5:
                case 0x6: reader.take(1U << (type - 3)); break;
                case 0x7: read_value(id & 0xFFFF, reader.take(reader.fixed<uint32_t>())); break;
                case 0x9:  // Counts of ids.
                case 0xB:
                case 0xD: reader.take(4); break;
                case 0x10: {
                    auto count = reader.fixed<uint32_t>();
                    if (count > 0) reader.take(4);
                    for (; count > 0; --count) read_properties(reader, depth + 1);
                    break;
                }
                case 0x11: read_properties(reader, depth + 1); break;
                default: break;
            }
        }
    }

    void read_value(unsigned id, std::string_view bytes) {
        enum Property : uint16_t {
            wide_text = 0x1C22,
            author = 0x1D75,
            file_name = 0x1D9C,
            link = 0x1E20,
            alt_text = 0x1E58,
            narrow_text = 0x3498,
        };
        if (id != wide_text && id != author && id != file_name && id != link && id != alt_text &&
            id != narrow_text)
            return;
        const std::string text(before_zero(id == narrow_text ? from_narrow_utf16(bytes) : from_utf16(bytes)));
        if (id == author) {
            if (!text.empty()) authors_.insert(text);
        } else if (paragraphs_.insert(text).second) {
            findings_.line(text);
        }
    }

    void copy_file(Chunk file, const Storage::Take& take) {
        constexpr uint64_t header_size = 36;
        const Chunk data{file.offset + header_size, at<uint64_t>(load_chunk({file.offset, header_size}), 16)};
        spend(data);
        std::string buffer;
        for (uint64_t done = 0; done < data.size; done += Content::chunk_size)
            take(content_.read(data.offset + done, std::min(data.size - done, Content::chunk_size), buffer));
    }

    const Content& content_;
    Findings& findings_;
    uint64_t spent_ = 0;
    bool is_encrypted_ = false;
    std::unordered_set<uint64_t> seen_;
    std::unordered_set<std::string> paragraphs_;
    std::set<std::string> authors_;
    std::vector<Chunk> files_;
};

}  // namespace

void parse_onenote(const Input& input, Sink& sink) {
    Findings findings(sink);
    findings.attempt([&] { SectionReader(input.content, findings).read(); });
    findings.finish();
}

}  // namespace windrow::formats::ole
