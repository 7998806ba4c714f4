#include "formats/builtin/archives/zip_times.h"

#include <algorithm>
#include <string>

#include "base/bytes.h"
#include "formats/builtin/archives/zip_listing.h"
#include "formats/sdk/timestamps.h"

namespace windrow::formats {
namespace {

constexpr size_t header_size = 30;
constexpr std::string_view header_mark = "PK\3\4";

void fill_gaps(FileTimes& times, const FileTimes& other) {
    if (times.modified == 0) times.modified = other.modified;
    if (times.created == 0) times.created = other.created;
    if (times.accessed == 0) times.accessed = other.accessed;
}

int64_t take_unix_time(ByteReader& field) {
    return field.rest().size() < 4 ? 0 : if_set(field.fixed<uint32_t>());
}

/// Four reserved bytes, and then attribute 1 of 24 bytes.
FileTimes read_ntfs_field(std::string_view field) {
    if (field.size() < 32 || load<uint16_t>(&field[4]) != 1) return {};
    const auto time_at = [&](size_t at) { return from_windows_time(load<uint64_t>(&field[at])); };
    return {.modified = time_at(8), .created = time_at(24), .accessed = time_at(16)};
}

/// In the directory, the flags may name more times than follow.
FileTimes read_extended_timestamp(ByteReader field) {
    const unsigned flags = field.done() ? 0 : field.fixed<uint8_t>();
    FileTimes times;
    if ((flags & 1) != 0) times.modified = take_unix_time(field);
    if ((flags & 2) != 0) times.accessed = take_unix_time(field);
    if ((flags & 4) != 0) times.created = take_unix_time(field);
    return times;
}

FileTimes read_unix_field(ByteReader field) {
    const int64_t accessed = take_unix_time(field);
    return {.modified = take_unix_time(field), .accessed = accessed};
}

}  // namespace

FileTimes read_zip_extra_times(std::string_view extra_fields) {
    enum : uint16_t {
        ntfs = 0x000A,
        pkware_unix = 0x000D,
        extended_timestamp = 0x5455,
        info_zip_unix = 0x5855
    };
    FileTimes times;
    for (ByteReader fields(extra_fields); fields.rest().size() >= 4;) {
        const auto id = fields.fixed<uint16_t>();
        const size_t size = fields.fixed<uint16_t>();
        const std::string_view field = fields.take(std::min(size, fields.rest().size()));
        if (id == ntfs) fill_gaps(times, read_ntfs_field(field));
        if (id == extended_timestamp) fill_gaps(times, read_extended_timestamp(ByteReader(field)));
        if (id == pkware_unix || id == info_zip_unix) fill_gaps(times, read_unix_field(ByteReader(field)));
    }
    return times;
}

FileTimes read_zip_times(const Content& content, uint64_t offset, FileTimes listed) {
    std::string buffer;
    const std::string_view header = content.read(std::min(offset, content.size()), header_size, buffer);
    if (header.size() < header_size || !header.starts_with(header_mark)) return listed;
    const auto dos_time = load<uint32_t>(&header[10]);
    const uint64_t extra_offset =
        std::min(offset + header_size + load<uint16_t>(&header[26]), content.size());
    if (const auto size = load<uint16_t>(&header[28]); size > 0)
        fill_gaps(listed, read_zip_extra_times(content.read(extra_offset, size, buffer)));
    if (listed.modified == 0) listed.modified = from_dos_time(dos_time);
    return listed;
}

FileTimes find_zip_times(const Content& content, uint64_t data_offset) {
    constexpr uint64_t reach = 8192;
    data_offset = std::min(data_offset, content.size());
    const uint64_t start = data_offset - std::min(data_offset, reach);
    std::string buffer;
    const size_t at = content.read(start, data_offset - start, buffer).rfind(header_mark);
    if (at == std::string_view::npos || zip_data_offset(content, start + at) != data_offset) return {};
    return read_zip_times(content, start + at);
}

}  // namespace windrow::formats
