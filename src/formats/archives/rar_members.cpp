#include "formats/archives/rar_members.h"

#include <utility>

#include "base/error.h"
#include "extract/charset/charset.h"
#include "formats/sdk/timestamps.h"

namespace windrow::formats {
namespace {

/// A Unicode name is UTF-8, or else a name in a code page, a zero, and UTF-16 packed against that name.
std::string decode_name(std::string_view stored) {
    const size_t zero = stored.find('\0');
    const std::string_view narrow = stored.substr(0, zero);
    if (zero == std::string_view::npos) return extract::to_utf8(narrow);
    std::string wide;
    const auto append = [&](int low, int high) { wide += {static_cast<char>(low), static_cast<char>(high)}; };
    try {
        ByteReader in(stored.substr(zero + 1));
        const auto usual_high = in.fixed<uint8_t>();
        for (unsigned step = 0, kinds = 0; !in.done(); ++step, kinds <<= 2) {
            if (step % 4 == 0) kinds = in.fixed<uint8_t>();
            const unsigned kind = kinds >> 6 & 3;
            const auto byte = in.fixed<uint8_t>();
            if (kind < 3) {
                append(byte, kind == 0 ? 0 : kind == 1 ? usual_high : in.fixed<uint8_t>());
                continue;
            }
            const bool is_shifted = byte >= 0x80;
            const int shift = is_shifted ? in.fixed<uint8_t>() : 0;
            for (const char copied : narrow.substr(std::min(wide.size() / 2, zero), (byte & 0x7F) + 2))
                append(copied + shift, is_shifted ? usual_high : 0);
        }
    } catch (const DamageError&) {
        return extract::to_utf8(narrow);
    }
    return extract::to_utf8(wide, "UTF-16LE");
}

Outcome read_redirection(ByteReader fields) {
    constexpr uint64_t hard_link = 4;
    const uint64_t kind = fields.varint();
    fields.varint();
    const char* words = kind < hard_link    ? "a symbolic link to "
                        : kind == hard_link ? "a hard link to "
                                            : "a copy of ";
    return {Status::unsupported, words + extract::to_utf8(fields.counted())};
}

/// Four bits for each time say whether it follows, whether its second is odd, and how long its fraction is.
void read_rar4_times(ByteReader fields, FileTimes& times) try {
    enum : uint8_t { fraction_size = 3, odd_second = 4, is_present = 8 };
    unsigned flags = fields.fixed<uint16_t>();
    for (int64_t* time : {&times.modified, &times.created, &times.accessed}) {
        const unsigned own = std::exchange(flags, flags << 4) >> 12 & 15;
        if ((own & is_present) == 0) continue;
        if (time != &times.modified) *time = from_dos_time(fields.fixed<uint32_t>());
        if (*time != 0 && (own & odd_second) != 0) ++*time;
        fields.take(own & fraction_size);
    }
} catch (const DamageError&) {
    // The member can be read without them.
}

void read_rar5_times(ByteReader record, FileTimes& times) try {
    const uint64_t flags = record.varint();
    const bool is_unix_time = (flags & 1) != 0;
    for (uint64_t bit = 1; int64_t * time : {&times.modified, &times.created, &times.accessed}) {
        if ((flags & (bit <<= 1)) == 0) continue;
        *time = is_unix_time ? if_set(record.fixed<uint32_t>()) : from_windows_time(record.fixed<uint64_t>());
    }
} catch (const DamageError&) {
    // The member can be read without them.
}

}  // namespace

RarMember read_rar4_member(ByteReader fields, uint16_t flags, uint64_t& packed_size) {
    enum : uint16_t {
        unfinished = 2,
        encrypted = 4,
        solid = 0x10,
        folder = 0xE0,
        large = 0x100,
        salted = 0x400,
        has_more_times = 0x1000
    };
    constexpr uint8_t posix = 3;
    constexpr uint8_t first_with_aes = 29;
    RarMember member;
    member.size = fields.fixed<uint32_t>();
    const auto system = fields.fixed<uint8_t>();
    member.checksum = fields.fixed<uint32_t>();
    member.times.modified = from_dos_time(fields.fixed<uint32_t>());
    member.version = fields.fixed<uint8_t>();
    member.method = fields.fixed<uint8_t>() - '0';
    const auto name_size = fields.fixed<uint16_t>();
    const auto attributes = fields.fixed<uint32_t>();
    if ((flags & large) != 0) {
        packed_size |= uint64_t{fields.fixed<uint32_t>()} << 32;
        member.size |= uint64_t{fields.fixed<uint32_t>()} << 32;
    }
    member.name = decode_name(fields.take(name_size));
    std::ranges::replace(member.name, '\\', '/');
    member.window_log = flags >> 5 & 7;
    member.is_solid = (flags & solid) != 0;
    member.is_folder = (flags & folder) == folder;
    member.is_link = system == posix && (attributes & 0xF000) == 0xA000;
    member.is_unfinished = (flags & unfinished) != 0;
    if ((flags & encrypted) != 0) {
        member.lock = RarLock{std::string(fields.take((flags & salted) != 0 ? 8 : 0))};
        if (member.version < first_with_aes)
            member.obstacle = {Status::encrypted, "the cipher of RAR 2 and older is not supported"};
    }
    if ((flags & has_more_times) != 0) read_rar4_times(fields, member.times);
    // On Unix, RAR stores the time of the last change of status there.
    if (system == posix) member.times.created = 0;
    return member;
}

RarLock read_rar5_lock(ByteReader fields, bool has_iv) {
    enum : uint8_t { has_check = 1, disguises_checksum = 2 };
    constexpr uint8_t most_rounds_log = 24;
    const uint64_t version = fields.varint();
    const uint64_t flags = fields.varint();
    RarLock lock;
    lock.rounds_log = fields.fixed<uint8_t>();
    if (version != 0 || lock.rounds_log > most_rounds_log) throw DamageError("unknown cipher");
    lock.salt = fields.take(aes_block_size);
    lock.iv = has_iv ? fields.take(aes_block_size) : lock.salt;  // Each header brings its own.
    if ((flags & has_check) != 0) lock.check = fields.take(8);
    lock.disguises_checksum = (flags & disguises_checksum) != 0;
    return lock;
}

RarMember read_rar5_member(ByteReader fields, ByteReader extras) {
    enum : uint8_t { folder = 1, has_time = 2, has_checksum = 4, lacks_size = 8 };
    enum : uint8_t { encryption = 1, digest = 2, times = 3, redirection = 5 };
    constexpr uint64_t posix = 1;
    RarMember member;
    const uint64_t flags = fields.varint();
    member.is_folder = (flags & folder) != 0;
    member.size = fields.varint();
    fields.varint();
    if ((flags & has_time) != 0) member.times.modified = if_set(fields.fixed<uint32_t>());
    if ((flags & has_checksum) != 0) member.checksum = fields.fixed<uint32_t>();
    const uint64_t compression = fields.varint();
    member.version = 50 + (compression & 0x3F);
    member.is_solid = (compression & 0x40) != 0;
    member.method = compression >> 7 & 7;
    member.window_log = compression >> 10 & 15;
    const uint64_t system = fields.varint();
    member.name = extract::to_utf8(fields.counted());
    if ((member.version != 50 && member.method != 0) || (flags & lacks_size) != 0)
        member.obstacle = {Status::unsupported, "its compression method is not supported"};
    while (!extras.done()) {
        const std::string_view bytes = extras.counted();
        ByteReader record(bytes);
        const uint64_t kind = record.varint();
        if (kind == encryption) member.lock = read_rar5_lock(record, true);
        if (kind == digest) append_counted(member.digest_record, bytes);
        if (kind == redirection) member.obstacle = read_redirection(record);
        if (kind == times) read_rar5_times(record, member.times);
    }
    if (system == posix) member.times.created = 0;
    if (member.lock && member.lock->disguises_checksum) member.digest_record.clear();
    return member;
}

}  // namespace windrow::formats
