#include "formats/chats/day_archive.h"

#include <isa-l/crc.h>

#include <limits>

#include "base/bytes.h"

namespace windrow::formats::chats {
namespace {

using namespace std::literals;

/// An empty extra field of the manifest's header, by which config/types/chats.toml tells a day.
constexpr std::string_view day_mark = "WD\0\0"sv;
constexpr uint16_t plain_version = 20;
constexpr uint16_t zip64_version = 45;

void put(std::string& out, auto... numbers) {
    ((out += bytes_of(numbers)), ...);
}

/// The largest number stands for one in a ZIP64 record.
template <class Number>
Number capped(uint64_t number) {
    return static_cast<Number>(std::min<uint64_t>(number, std::numeric_limits<Number>::max()));
}

/// What the local header and the directory's entry share, up to the size of the extra field.
void put_description(std::string& out, const DayMember& member, std::string_view extra, bool is_zip64) {
    constexpr uint16_t has_utf8_name = 0x800;
    constexpr uint16_t stored = 0;
    constexpr uint32_t start_of_1980 = 0x0021'0000;
    const uint32_t size = is_zip64 ? UINT32_MAX : static_cast<uint32_t>(member.size);
    put(out, is_zip64 ? zip64_version : plain_version, has_utf8_name, stored, start_of_1980, member.checksum,
        size, size, static_cast<uint16_t>(member.name.size()), static_cast<uint16_t>(extra.size()));
}

std::string local_header(const DayMember& member, uint64_t offset) {
    const bool is_zip64 = member.size >= UINT32_MAX;
    std::string extra(offset == 0 ? day_mark : "");
    if (is_zip64) put(extra, uint16_t{1}, uint16_t{16}, member.size, member.size);
    std::string header = "PK\3\4";
    put_description(header, member, extra, is_zip64);
    return header + member.name + extra;
}

void add_entry(std::string& directory, const DayMember& member, uint64_t offset) {
    const bool is_zip64 = member.size >= UINT32_MAX || offset >= UINT32_MAX;
    std::string extra;
    if (is_zip64) put(extra, uint16_t{1}, uint16_t{24}, member.size, member.size, offset);
    put(directory += "PK\1\2", zip64_version);
    put_description(directory, member, extra, is_zip64);
    // No comment, the first disk, and no attributes.
    directory.append(10, '\0');
    put(directory, is_zip64 ? UINT32_MAX : static_cast<uint32_t>(offset));
    directory.append(member.name).append(extra);
}

void add_end(std::string& directory, uint64_t members, uint64_t offset) {
    const uint64_t size = directory.size();
    if (members >= UINT16_MAX || offset >= UINT32_MAX) {
        put(directory += "PK\6\6", uint64_t{44}, zip64_version, zip64_version, uint64_t{0}, members, members,
            size, offset);
        put(directory += "PK\6\7", uint32_t{0}, offset + size, uint32_t{1});
    }
    put(directory += "PK\5\6", uint32_t{0}, capped<uint16_t>(members), capped<uint16_t>(members),
        capped<uint32_t>(size), capped<uint32_t>(offset), uint16_t{0});
}

}  // namespace

DayMember::DayMember(std::string its_name, std::function<Outcome(const Take&)> bytes)
    : name(std::move(its_name)), read(std::move(bytes)) {
    outcome = read([this](std::string_view piece) {
        checksum = crc32_gzip_refl(checksum, reinterpret_cast<const uint8_t*>(piece.data()), piece.size());
        size += piece.size();
    });
}

void write_day_archive(std::span<const DayMember> members, Sink& sink) {
    uint64_t offset = 0;
    const DayMember::Take write = [&](std::string_view bytes) {
        sink.child_bytes(bytes);
        offset += bytes.size();
    };
    std::string directory;
    for (const DayMember& member : members) {
        add_entry(directory, member, offset);
        write(local_header(member, offset));
        const uint64_t end = offset + member.size;
        member.read(write);
        if (offset != end) throw Trouble(Status::unreadable, "an attachment changed while it was being read");
    }
    add_end(directory, members.size(), offset);
    write(directory);
}

}  // namespace windrow::formats::chats
