#include <map>

#include "base/bytes.h"
#include "base/error.h"
#include "base/time.h"
#include "extract/charset/charset.h"
#include "extract/identify/window.h"
#include "formats/apple/apple.h"
#include "formats/sdk/blob.h"
#include "formats/sdk/timestamps.h"

// AppleSingle and AppleDouble, as in RFC 1740: a list of numbered entries.
namespace windrow::formats {
namespace {

enum Entry : uint32_t {
    data_fork = 1,
    resource_fork = 2,
    real_name = 3,
    comment = 4,
    dates = 8,
    finder_info = 9
};

constexpr size_t largest_note = size_t{16} << 20;
constexpr unsigned mac_roman = 10000;

uint32_t take_32(ByteReader& in) {
    return __builtin_bswap32(in.fixed<uint32_t>());
}

uint16_t take_16(ByteReader& in) {
    return __builtin_bswap16(in.fixed<uint16_t>());
}

std::string mac_text(std::string_view bytes) {
    bytes = bytes.substr(0, bytes.find('\0'));
    return extract::is_utf8(bytes) ? std::string(bytes) : extract::from_code_page(bytes, mac_roman);
}

class AppleFileReader {
  public:
    AppleFileReader(const Input& input, Sink& sink)
        : window_(input.content), sink_(sink), schema_(input.settings->schema) {}

    void read() {
        read_directory();
        const std::string name = mac_text(note(real_name));
        sink_.value(Field::title, name);
        sink_.value(Field::body, mac_text(note(comment)));
        const FileTimes times = read_times();
        if (times.created != 0) sink_.value(Field::date, format_utc(times.created));
        if (entries_.contains(data_fork))
            give({.name = name.empty() ? "data" : name, .name_is_made_up = name.empty(), .times = times},
                 entries_[data_fork]);
        if (!is_empty_fork(entries_[resource_fork]))
            give({0, "resource-fork", true}, entries_[resource_fork]);
        read_attributes();
        for (const auto& [id, range] : entries_) {
            if (range.end > window_.size()) throw Trouble(Status::partial, "the file is cut short");
        }
    }

  private:
    void read_directory() {
        constexpr size_t largest_directory = size_t{1} << 20;
        ByteReader in(window_.first({}, largest_directory));
        in.take(24);
        for (unsigned count = take_16(in); count > 0; --count) {
            const uint32_t id = take_32(in);
            const uint64_t offset = take_32(in);
            entries_[id] = {offset, offset + take_32(in)};
        }
        for (const Entry id : {resource_fork, real_name, comment, dates, finder_info})
            entries_.try_emplace(id, Slice{0, 0});
    }

    std::string_view note(Entry id) { return window_.first(entries_[id], largest_note); }

    FileTimes read_times() {
        constexpr int64_t start_of_2000 = 946'684'800;
        ByteReader in(note(dates));
        const auto take_time = [&] {
            const int32_t seconds = in.rest().size() < 4 ? INT32_MIN : static_cast<int32_t>(take_32(in));
            // Many programs write zero for an unknown time.
            return seconds == INT32_MIN || seconds == 0 ? 0 : if_set(start_of_2000 + seconds);
        };
        const int64_t created = take_time();
        const int64_t modified = take_time();
        take_time();  // That of its last backup.
        return {modified, created, take_time()};
    }

    /// macOS writes a header and a map without resources for a file that has no fork.
    bool is_empty_fork(Slice fork) {
        ByteReader in(window_.first(fork, 16));
        if (in.rest().size() < 16) return in.done();
        in.take(8);
        return take_32(in) == 0;
    }

    /// macOS puts extended attributes, such as where a download came from, behind the Finder's own bytes.
    void read_attributes() {
        constexpr size_t header_offset = 34;
        const std::string bytes(note(finder_info));
        if (bytes.size() < header_offset + 4 || bytes.compare(header_offset, 4, "ATTR") != 0) return;
        ByteReader in(bytes);
        in.take(header_offset + 34);
        std::string lines;
        for (unsigned count = take_16(in); count > 0; --count) {
            const uint64_t offset = take_32(in);
            const Slice range{offset, offset + take_32(in)};
            in.take(2);
            const size_t name_size = in.fixed<uint8_t>();
            const std::string name = mac_text(in.take(name_size));
            if (count > 1) in.take((1 - name_size) & 3);  // Entries start at multiples of four.
            const std::optional<std::string> text = text_of_blob(window_.first(range, largest_note), schema_);
            if (text && lines.size() < largest_note) {
                lines.append(name).append("\t").append(*text).append("\n");
            } else {
                give({0, name.empty() ? "attribute" : name, name.empty()}, range);
            }
        }
        sink_.value(Field::body, lines);
    }

    void give(Child child, Slice range) {
        child.locator = ++children_;
        sink_.begin_child(child);
        window_.for_each_chunk(range, [&](std::string_view bytes) { sink_.child_bytes(bytes); });
        sink_.end_child(range.end > window_.size() ? Outcome{Status::partial, "the file ends inside it"}
                                                   : Outcome{});
    }

    extract::Window window_;
    Sink& sink_;
    const Schema& schema_;
    std::map<uint32_t, Slice> entries_;
    uint64_t children_ = 0;
};

}  // namespace

void parse_apple_file(const Input& input, Sink& sink) {
    try {
        AppleFileReader(input, sink).read();
    } catch (const DamageError&) {
        throw Trouble(Status::corrupt, "its list of entries is damaged");
    }
}

}  // namespace windrow::formats
