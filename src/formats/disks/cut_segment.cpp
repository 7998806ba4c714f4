#include "formats/disks/cut_segment.h"

#include <zlib.h>

#include <vector>

#include "base/bytes.h"

namespace windrow::formats {
namespace {

/// A section starts with its type, the offset of the next, its size, padding and a checksum.
constexpr size_t descriptor_size = 76;
constexpr size_t type_size = 16;
constexpr size_t checksum_size = 4;
/// In an entry of a table. The other bits are the chunk's offset.
constexpr uint32_t compressed = uint32_t{1} << 31;

uint32_t checksum_of(std::string_view bytes) {
    return adler32_z(1, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

std::string with_checksum(std::string bytes) {
    return bytes.append(bytes_of(checksum_of(bytes)));
}

bool starts_checked(std::string_view bytes, size_t size) {
    return bytes.size() >= size + checksum_size &&
           checksum_of(bytes.substr(0, size)) == load<uint32_t>(&bytes[size]);
}

std::string descriptor(std::string type, uint64_t begin, uint64_t end) {
    type.resize(type_size);
    type.append(bytes_of(end)).append(bytes_of(end - begin)).resize(descriptor_size - checksum_size);
    return with_checksum(type);
}

struct Tail {
    /// Of the last section of chunks, unless a whole table follows it.
    std::optional<uint64_t> offset;
    uint64_t chunk_size = 0;
};

Tail find_tail(const Content& segment) {
    constexpr uint64_t first_section = 13;
    constexpr size_t read_size = descriptor_size + 16;
    Tail tail;
    std::string buffer;
    for (uint64_t offset = first_section; offset < segment.size();) {
        const std::string_view head = segment.read(offset, read_size, buffer);
        if (head.size() < read_size || !starts_checked(head, descriptor_size - checksum_size)) break;
        const std::string_view type = head.substr(0, head.find('\0'));
        const auto next = load<uint64_t>(&head[type_size]);
        if (type == "volume" || type == "disk" || type == "data")
            tail.chunk_size = uint64_t{load<uint32_t>(&head[descriptor_size + 8])} *
                              load<uint32_t>(&head[descriptor_size + 12]);
        if (type == "sectors") tail.offset = offset;
        if (type == "table" && next <= segment.size()) tail.offset.reset();
        if (next <= offset) break;
        offset = next;
    }
    return tail;
}

struct Chunks {
    /// With offsets from the start of their section.
    std::vector<uint32_t> entries;
    uint64_t section_size = descriptor_size;
};

/// Each is a zlib stream, or plain bytes and their checksum.
Chunks find_chunks(const Content& segment, uint64_t section, size_t chunk_size) {
    Chunks chunks;
    std::string buffer;
    std::vector<Bytef> unpacked(chunk_size);
    for (uLongf size = chunk_size; size == chunk_size && chunks.section_size < compressed;) {
        const std::string_view bytes = segment.read(section + chunks.section_size, 2 * chunk_size, buffer);
        const bool is_plain = starts_checked(bytes, chunk_size);
        uLong stored = is_plain ? chunk_size + checksum_size : bytes.size();
        if (!is_plain && uncompress2(unpacked.data(), &size, reinterpret_cast<const Bytef*>(bytes.data()),
                                     &stored) != Z_OK)
            break;
        chunks.entries.push_back(chunks.section_size | (is_plain ? 0 : compressed));
        chunks.section_size += stored;
    }
    return chunks;
}

}  // namespace

bool mend_cut_segment(const File& segment, const std::string& copy_path, Sink& sink) {
    constexpr uint64_t largest_chunk = 128 << 20;
    const Content content(segment, segment.size());
    const auto [section, chunk_size] = find_tail(content);
    if (!section || chunk_size == 0 || chunk_size > largest_chunk) return false;
    sink.allow_seconds(content.size() >> 20);
    const Chunks chunks = find_chunks(content, *section, chunk_size);
    if (chunks.entries.empty()) return false;

    const uint64_t end = *section + chunks.section_size;
    File copy = File::create(copy_path);
    uint64_t copied = 0;
    Content(segment, end).for_each_chunk([&](std::string_view bytes) {
        copy.write_at(copied, bytes);
        copied += bytes.size();
    });
    copy.write_at(*section, descriptor("sectors", *section, end));
    std::string header(bytes_of(uint64_t{chunks.entries.size()}));
    header.append(bytes_of(*section)).append(4, '\0');
    const std::string table =
        with_checksum(header) + with_checksum(std::string(bytes_of_array<uint32_t>(chunks.entries)));
    copy.write_at(end, descriptor("table", end, end + descriptor_size + table.size()) + table);
    copy.close();
    return true;
}

}  // namespace windrow::formats
