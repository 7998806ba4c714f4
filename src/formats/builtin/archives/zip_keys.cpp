#include "formats/builtin/archives/zip_keys.h"

#include <archive.h>
#include <zlib.h>

#include <array>
#include <utility>

#include "formats/builtin/archives/archive_reader.h"
#include "model/parse_settings.h"

// libarchive takes the first password that passes a check of one byte, as one wrong password in 256 does. So
// each is tried here on the member alone, and counts only if the member's checksum then comes out right.
namespace windrow::formats {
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

/// With no sink it only checks.
Outcome unpack(const Content& content, const ListedZipMember& member, const std::string& password,
               Sink* sink) {
    constexpr uint16_t has_descriptor = 8;
    constexpr size_t piece_size = size_t{16} << 10;
    const bool is_aes = !member.aes_field.empty();
    uint64_t offset = zip_data_offset(content, member.offset);
    if (offset == 0) return {Status::corrupt, "its data is damaged"};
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
    const std::string header = write_zip_header(member, end - offset);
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

Outcome ZipKeys::give_bytes(const Input& input, const ListedZipMember& member, Sink& sink) {
    std::optional<std::string> password = find_password(input, member, sink);
    // A damaged member opens with none. The archive's own password tells it from a locked one.
    if (!password) password = main_password(input, sink);
    return password ? unpack(input.content, member, *password, &sink) : needs_password();
}

std::optional<std::string> ZipKeys::find_password(const Input& input, const ListedZipMember& member,
                                                  Sink& sink) {
    const auto opens = [&](const std::string& password) {
        return unpack(input.content, member, password, nullptr).ok();
    };
    if (latest_ && opens(*latest_)) return latest_;
    // Each try at AES derives a key, which takes about a millisecond.
    constexpr size_t tries_per_second = 100;
    const std::vector<std::string>& passwords = input.settings->passwords;
    if (passwords.size() >= tries_per_second) sink.allow_seconds(passwords.size() / tries_per_second);
    for (const std::string& password : passwords) {
        if (password == latest_ || !opens(password)) continue;
        // Any password that passes the first check opens an empty member.
        if (member.size > 0) latest_ = password;
        return password;
    }
    return std::nullopt;
}

/// That of the smallest members, which cost least to try.
const std::optional<std::string>& ZipKeys::main_password(const Input& input, Sink& sink) {
    constexpr size_t most_tried = 3;
    if (std::exchange(has_sought_main_, true)) return main_;
    std::vector<const ListedZipMember*> locked;
    for (const ListedZipMember& member : members_) {
        if (member.is_encrypted() && member.size > 0) locked.push_back(&member);
    }
    std::ranges::stable_sort(locked, {}, &ListedZipMember::size);
    for (size_t index = 0; !main_ && index < std::min(most_tried, locked.size()); ++index)
        main_ = find_password(input, *locked[index], sink);
    return main_;
}

}  // namespace windrow::formats
