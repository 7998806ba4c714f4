#include "formats/zip_listing.h"

#include <array>

#include "base/bytes.h"
#include "base/error.h"

namespace windrow {
namespace {

constexpr size_t end_record_size = 22;
constexpr size_t entry_size = 46;

void read_extra_fields(std::string_view bytes, ListedZipMember& member) {
    constexpr uint16_t zip64 = 1;
    constexpr uint16_t aes = 0x9901;
    for (ByteReader fields(bytes); fields.rest().size() >= 4;) {
        const auto id = fields.fixed<uint16_t>();
        const size_t size = fields.fixed<uint16_t>();
        ByteReader field(fields.take(std::min(size, fields.rest().size())));
        if (id == aes) member.aes_field = field.rest();
        for (uint64_t* value : {&member.size, &member.packed_size, &member.offset}) {
            if (id == zip64 && *value == UINT32_MAX) *value = field.fixed<uint64_t>();
        }
    }
}

ListedZipMember read_entry(ByteReader& in) {
    const char* entry = in.take(entry_size).data();
    if (std::string_view(entry, 4) != "PK\1\2") throw DamageError("not an entry");
    ListedZipMember member{.offset = load<uint32_t>(entry + 42),
                           .packed_size = load<uint32_t>(entry + 20),
                           .size = load<uint32_t>(entry + 24),
                           .checksum = load<uint32_t>(entry + 16),
                           .flags = load<uint16_t>(entry + 8),
                           .method = load<uint16_t>(entry + 10),
                           .time = load<uint16_t>(entry + 12)};
    const std::string_view name = in.take(load<uint16_t>(entry + 28));
    read_extra_fields(in.take(load<uint16_t>(entry + 30)), member);
    in.take(load<uint16_t>(entry + 32));
    constexpr char dos = 0;
    constexpr char posix = 3;
    const bool is_marked = (entry[5] == dos && (entry[38] & 0x10) != 0) ||
                           (entry[5] == posix && load<uint16_t>(entry + 40) >> 12 == 4);
    member.is_folder = member.size == 0 && (is_marked || name.ends_with('/'));
    return member;
}

/// `record` is the end record with all that follows it, and lies at `end`.
ZipListing read_from_end(const Content& content, std::string_view record, uint64_t end) {
    constexpr size_t end64_size = 56;
    constexpr size_t locator_size = 20;
    uint64_t volume = load<uint16_t>(&record[4]);
    uint64_t size = load<uint32_t>(&record[12]);
    uint64_t offset = load<uint32_t>(&record[16]);
    ZipListing directory{.comment = std::string(record.substr(end_record_size, load<uint16_t>(&record[20])))};
    std::string buffer;
    if (end >= end64_size + locator_size) {
        const std::string_view wide = content.read(end - end64_size - locator_size, end64_size + 4, buffer);
        if (wide.starts_with("PK\6\6") && wide.ends_with("PK\6\7")) {
            volume = load<uint32_t>(&wide[16]);
            size = load<uint64_t>(&wide[40]);
            offset = load<uint64_t>(&wide[48]);
            end -= end64_size + locator_size;
        }
    }
    directory.ends_split_set = volume > 0 && end_record_size + directory.comment.size() == record.size() &&
                               load<uint16_t>(&record[6]) <= volume;
    if (directory.ends_split_set) return directory;
    if (size > end || offset > end - size) throw DamageError("not a directory");
    // Offsets may count from the start of the archive or from that of the file.
    const uint64_t prefix = end - size - offset;
    for (ByteReader in(content.read(end - size, size, buffer)); !in.done();)
        directory.members.emplace_back(read_entry(in)).offset += prefix;
    std::ranges::stable_sort(directory.members, {}, &ListedZipMember::offset);
    return directory;
}

}  // namespace

bool ListedZipMember::needs_7z() const {
    // Shrink, the four of Reduce, Implode and Deflate64.
    constexpr auto methods = std::to_array<uint16_t>({1, 2, 3, 4, 5, 6, 9});
    constexpr uint16_t strong_encryption = 0x40;
    constexpr uint16_t deflate = 8;
    const uint16_t compression = aes_field.size() >= 7 ? load<uint16_t>(&aes_field[5]) : method;
    if (is_encrypted())
        return (flags & strong_encryption) != 0 || (compression != 0 && compression != deflate);
    return std::ranges::find(methods, compression) != methods.end();
}

std::optional<ZipListing> read_zip_listing(const Content& content) {
    const uint64_t start = content.size() - std::min<uint64_t>(content.size(), end_record_size + UINT16_MAX);
    std::string buffer;
    const std::string_view tail = content.read(start, content.size() - start, buffer);
    if (tail.size() < end_record_size) return std::nullopt;
    const size_t at = tail.rfind("PK\5\6", tail.size() - end_record_size);
    if (at == std::string_view::npos) return std::nullopt;
    try {
        return read_from_end(content, tail.substr(at), start + at);
    } catch (const DamageError&) {
        return std::nullopt;
    }
}

}  // namespace windrow
