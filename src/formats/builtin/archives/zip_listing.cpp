#include "formats/builtin/archives/zip_listing.h"

#include <array>

#include "base/error.h"
#include "formats/builtin/archives/zip_times.h"

namespace windrow::formats {
namespace {

/// The ids of extra fields.
constexpr uint16_t zip64 = 1;
constexpr uint16_t aes = 0x9901;
constexpr uint16_t zip64_version = 45;

template <class... Numbers>
std::string packed(Numbers... numbers) {
    std::string bytes;
    (bytes.append(bytes_of(numbers)), ...);
    return bytes;
}

std::string extra_fields(const ListedZipMember& member, const std::string& wide_numbers) {
    const auto field = [](uint16_t id, const std::string& bytes) {
        return bytes.empty() ? "" : packed(id, static_cast<uint16_t>(bytes.size())) + bytes;
    };
    return field(zip64, wide_numbers) + field(aes, member.aes_field);
}

void read_extra_fields(std::string_view bytes, ListedZipMember& member) {
    constexpr size_t aes_field_size = 7;
    member.times = read_zip_extra_times(bytes);
    for (ByteReader fields(bytes); fields.rest().size() >= 4;) {
        const auto id = fields.fixed<uint16_t>();
        const size_t size = fields.fixed<uint16_t>();
        ByteReader field(fields.take(std::min(size, fields.rest().size())));
        if (id == aes) member.aes_field = field.rest().substr(0, aes_field_size);
        for (uint64_t* value : {&member.size, &member.packed_size, &member.offset}) {
            if (id == zip64 && *value == UINT32_MAX) *value = field.fixed<uint64_t>();
        }
    }
}

/// Takes the numbers of ZIP64's end record, if there is one, and returns that of the volume.
std::optional<uint32_t> widen(const Content& content, ZipEnd& end) {
    constexpr size_t record_size = 56;
    constexpr size_t locator_size = 20;
    if (end.position < record_size + locator_size) return std::nullopt;
    const uint64_t start = end.position - record_size - locator_size;
    std::string buffer;
    std::string_view record = content.read(start, record_size + locator_size, buffer);
    const std::string_view locator = record.substr(record_size);
    if (!locator.starts_with("PK\6\7")) return std::nullopt;
    if (record.starts_with("PK\6\6")) {
        end.position = start;
    } else {
        // A longer record is found only by its offset.
        record = content.read(std::min(load<uint64_t>(&locator[8]), content.size()), record_size, buffer);
        if (record.size() < record_size || !record.starts_with("PK\6\6")) return std::nullopt;
    }
    end.directory_size = load<uint64_t>(&record[40]);
    end.directory_offset = load<uint64_t>(&record[48]);
    return load<uint32_t>(&record[16]);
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

ZipEntry read_zip_entry(ByteReader& directory) {
    constexpr size_t entry_size = 46;
    const char* entry = directory.take(entry_size).data();
    if (std::string_view(entry, 4) != "PK\1\2") throw DamageError("not an entry");
    ListedZipMember member{.offset = load<uint32_t>(entry + 42),
                           .packed_size = load<uint32_t>(entry + 20),
                           .size = load<uint32_t>(entry + 24),
                           .checksum = load<uint32_t>(entry + 16),
                           .attributes = load<uint32_t>(entry + 38),
                           .name_size = load<uint16_t>(entry + 28),
                           .made_by = load<uint16_t>(entry + 4),
                           .flags = load<uint16_t>(entry + 8),
                           .method = load<uint16_t>(entry + 10),
                           .time = load<uint16_t>(entry + 12)};
    const std::string_view name = directory.take(member.name_size);
    read_extra_fields(directory.take(load<uint16_t>(entry + 30)), member);
    const std::string_view comment = directory.take(load<uint16_t>(entry + 32));
    constexpr char dos = 0;
    constexpr char posix = 3;
    const bool is_marked = (entry[5] == dos && (entry[38] & 0x10) != 0) ||
                           (entry[5] == posix && load<uint16_t>(entry + 40) >> 12 == 4);
    member.is_folder = member.size == 0 && (is_marked || name.ends_with('/'));
    return {name, std::move(member), comment};
}

std::optional<ZipEnd> read_zip_end(const Content& content) {
    constexpr size_t record_size = 22;
    const uint64_t start = content.size() - std::min<uint64_t>(content.size(), record_size + UINT16_MAX);
    std::string buffer;
    const std::string_view tail = content.read(start, content.size() - start, buffer);
    if (tail.size() < record_size) return std::nullopt;
    const size_t at = tail.rfind("PK\5\6", tail.size() - record_size);
    if (at == std::string_view::npos) return std::nullopt;
    const std::string_view record = tail.substr(at);
    ZipEnd end{.position = start + at,
               .directory_offset = load<uint32_t>(&record[16]),
               .directory_size = load<uint32_t>(&record[12]),
               .comment = std::string(record.substr(record_size, load<uint16_t>(&record[20])))};
    const uint32_t volume = widen(content, end).value_or(load<uint16_t>(&record[4]));
    end.ends_split_set = volume > 0 && record_size + end.comment.size() == record.size() &&
                         load<uint16_t>(&record[6]) <= volume;
    return end;
}

std::optional<ZipListing> read_zip_listing(const Content& content) try {
    const std::optional<ZipEnd> end = read_zip_end(content);
    if (!end) return std::nullopt;
    ZipListing listing{.comment = end->comment, .ends_split_set = end->ends_split_set};
    if (listing.ends_split_set) return listing;
    const uint64_t size = end->directory_size;
    if (size > end->position || end->directory_offset > end->position - size) return std::nullopt;
    // Offsets may count from the start of the archive or from that of the file.
    const uint64_t prefix = end->position - size - end->directory_offset;
    std::string buffer;
    listing.offset = end->position - size;
    for (ByteReader in(content.read(listing.offset, size, buffer)); !in.done();) {
        auto [name, member, comment] = read_zip_entry(in);
        if (!comment.empty()) listing.comment.append(listing.comment.empty() ? "" : "\n").append(comment);
        member.offset += prefix;
        member.name_offset = listing.names.size();
        listing.names += name;
        listing.members.push_back(std::move(member));
    }
    std::ranges::stable_sort(listing.members, {}, &ListedZipMember::offset);
    return listing;
} catch (const DamageError&) {
    return std::nullopt;
}

uint64_t zip_data_offset(const Content& content, uint64_t offset) {
    constexpr size_t header_size = 30;
    std::string buffer;
    const std::string_view header = content.read(std::min(offset, content.size()), header_size, buffer);
    if (header.size() < header_size || !header.starts_with("PK\3\4")) return 0;
    return offset + header_size + load<uint16_t>(&header[26]) + load<uint16_t>(&header[28]);
}

bool is_cut_zip_for_7z(const Content& content) {
    constexpr uint64_t header_size = 30;
    std::string buffer;
    bool needs_7z = false;
    uint64_t offset = 0;
    for (uint64_t data = 0; (data = zip_data_offset(content, offset)) != 0;) {
        const std::string_view header = content.read(offset, header_size, buffer);
        needs_7z |= ListedZipMember{.method = load<uint16_t>(&header[8])}.needs_7z();
        offset = data + load<uint32_t>(&header[18]);
    }
    return needs_7z && (offset + header_size > content.size() || content.read(offset, 4, buffer) == "PK\1\2");
}

std::string write_zip_header(const ListedZipMember& member, uint64_t packed_size) {
    const std::string extra = extra_fields(member, packed(member.size, packed_size));
    return "PK\3\4" +
           packed(zip64_version, uint16_t{!member.aes_field.empty()}, member.method, uint32_t{0},
                  member.checksum, UINT64_MAX, uint16_t{1}, static_cast<uint16_t>(extra.size())) +
           "m" + extra;
}

std::string write_zip_directory(std::span<const ListedZipMember* const> members, uint64_t offset) {
    constexpr uint16_t none = 0;
    std::string bytes;
    for (const ListedZipMember* member : members) {
        const std::string extra =
            extra_fields(*member, packed(member->size, member->packed_size, member->offset));
        bytes += "PK\1\2" +
                 packed(member->made_by, zip64_version, member->flags, member->method, member->time, none,
                        member->checksum, UINT64_MAX, none, static_cast<uint16_t>(extra.size()), none, none,
                        none, member->attributes, UINT32_MAX) +
                 extra;
    }
    const uint64_t count = members.size();
    const uint64_t size = bytes.size();
    bytes += "PK\6\6" +
             packed(uint64_t{44}, zip64_version, zip64_version, uint64_t{0}, count, count, size, offset);
    bytes += "PK\6\7" + packed(uint32_t{0}, offset + size, uint32_t{1});
    return bytes + "PK\5\6" + packed(uint32_t{0}, UINT32_MAX, UINT64_MAX, none);
}

}  // namespace windrow::formats
