#include "formats/zip_keys.h"

#include <archive.h>
#include <zlib.h>

#include <array>
#include <utility>

#include "base/bytes.h"
#include "formats/archive_reader.h"

// libarchive takes the first password that passes a check of one byte, as one wrong password in 256 does. So
// each is tried here on the member alone, and counts only if the member's checksum then comes out right.
namespace windrow {
namespace {

class ZipCrypto {
  public:
    static constexpr size_t header_size = 12;

    explicit ZipCrypto(std::string_view password) {
        for (const char byte : password) update(byte);
    }

    void decrypt(std::string& bytes) {
        for (char& byte : bytes) {
            const uint32_t key = (keys_[2] & 0xFFFF) | 2;
            byte = static_cast<char>(byte ^ (key * (key ^ 1)) >> 8);
            update(byte);
        }
    }

  private:
    void update(uint8_t byte) {
        keys_[0] = table_[(keys_[0] ^ byte) & 0xFF] ^ keys_[0] >> 8;
        keys_[1] = (keys_[1] + (keys_[0] & 0xFF)) * 134775813 + 1;
        keys_[2] = table_[(keys_[2] ^ keys_[1] >> 24) & 0xFF] ^ keys_[2] >> 8;
    }

    const z_crc_t* table_ = get_crc_table();
    std::array<uint32_t, 3> keys_ = {0x12345678, 0x23456789, 0x34567890};
};

template <class... Numbers>
std::string packed(Numbers... numbers) {
    return (std::string(bytes_of(numbers)) + ...);
}

/// A header that states the member's sizes, and marks it as encrypted only if it uses AES.
std::string local_header(const ListedZipMember& member, uint64_t packed_size) {
    const bool is_aes = !member.aes_field.empty();
    std::string extra = packed(uint16_t{1}, uint16_t{16}, member.size, packed_size);
    if (is_aes)
        extra += packed(uint16_t{0x9901}, static_cast<uint16_t>(member.aes_field.size())) + member.aes_field;
    return "PK\3\4" +
           packed(uint16_t{45}, uint16_t{is_aes}, member.method, uint32_t{0}, member.checksum, UINT64_MAX,
                  uint16_t{1}, static_cast<uint16_t>(extra.size())) +
           "m" + extra;
}

/// With no sink it only checks.
Outcome unpack(const Content& content, const ListedZipMember& member, uint64_t offset,
               const std::string& password, Sink* sink) {
    constexpr uint16_t has_descriptor = 8;
    constexpr size_t piece_size = size_t{16} << 10;
    const bool is_aes = !member.aes_field.empty();
    const uint64_t end = offset + member.packed_size;
    ZipCrypto cipher(password);
    std::string buffer;
    std::string piece;
    const auto read = [&](size_t size) -> std::string_view {
        piece = content.read(offset, std::min<uint64_t>(size, end - offset), buffer);
        offset += piece.size();
        if (!is_aes) cipher.decrypt(piece);
        return piece;
    };
    if (!is_aes) {
        const uint8_t check = (member.flags & has_descriptor) != 0 ? member.time >> 8 : member.checksum >> 24;
        if (!read(ZipCrypto::header_size).ends_with(static_cast<char>(check))) return needs_password();
    }
    const std::string header = local_header(member, end - offset);
    ArchiveReader reader(
        [&, started = false]() mutable {
            return std::exchange(started, true) ? read(piece_size) : std::string_view(header);
        },
        archive_read_support_format_zip_streamable, {&password, 1});
    if (!reader.next()) return {Status::corrupt, "its data is damaged"};
    const ByteSource source = [&] { return reader.read(); };
    return sink != nullptr ? give_child_bytes(source, *sink) : drain(source);
}

}  // namespace

Outcome ZipKeys::give_bytes(const ListedZipMember& member, uint64_t offset) {
    const auto check = [&](const std::string& password) {
        return unpack(content_, member, offset, password, nullptr);
    };
    Outcome with_proven = proven_ != nullptr ? check(*proven_) : needs_password();
    if (with_proven.ok()) return unpack(content_, member, offset, *proven_, &sink_);
    // Each try at AES derives a key, which takes about a millisecond.
    constexpr size_t tries_per_second = 100;
    if (passwords_.size() >= tries_per_second) sink_.allow_seconds(passwords_.size() / tries_per_second);
    for (const std::string& password : passwords_) {
        if (&password == proven_ || !check(password).ok()) continue;
        // Any password that passes the first check opens an empty member.
        if (member.size > 0) proven_ = &password;
        return unpack(content_, member, offset, password, &sink_);
    }
    if (with_proven.status == Status::encrypted) return with_proven;
    return unpack(content_, member, offset, *proven_, &sink_);
}

}  // namespace windrow
