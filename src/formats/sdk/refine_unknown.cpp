#include <magic.h>
#include <zlib.h>

#include <memory>

#include "base/ascii.h"
#include "base/bytes.h"
#include "base/error.h"
#include "base/utf8.h"
#include "extract/charset/charset.h"
#include "extract/identify/file_types.h"
#include "extract/identify/identify.h"
#include "formats/builtin/archives/zip_listing.h"
#include "formats/builtin/archives/zlib_stream.h"
#include "formats/builtin/formats.h"

namespace windrow::formats {
namespace {

constexpr size_t npos = std::string_view::npos;

magic_t magic_database() {
    thread_local const auto database = [] {
        std::unique_ptr<magic_set, void (*)(magic_t)> opened(
            magic_open(MAGIC_MIME_TYPE | MAGIC_NO_CHECK_COMPRESS | MAGIC_NO_CHECK_TEXT |
                       MAGIC_NO_CHECK_ENCODING | MAGIC_NO_CHECK_CSV | MAGIC_NO_CHECK_JSON),
            magic_close);
        if (!opened || magic_load(opened.get(), nullptr) != 0)
            throw Error("libmagic cannot load its database");
        return opened;
    }();
    return database.get();
}

/// A program that unpacks a format also holds its signature, but not followed by a header whose checksum
/// fits. The checksum has `sum_size` bytes, and `size_of` says how many after it are summed.
template <class SizeOf>
size_t find_summed_header(std::string_view head, std::string_view signature, size_t gap, size_t sum_size,
                          SizeOf size_of) {
    constexpr size_t least_header_size = 7;
    for (size_t at = head.find(signature); at != npos; at = head.find(signature, at + 1)) {
        const std::string_view header = head.substr(std::min(at + signature.size() + gap, head.size()));
        if (header.size() < least_header_size) break;
        const std::string_view summed = header.substr(sum_size, size_of(header));
        const auto sum =
            static_cast<uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(summed.data()), summed.size()));
        if (!summed.empty() && header.starts_with(bytes_of(sum).substr(0, sum_size))) return at;
    }
    return npos;
}

size_t find_7z_start(std::string_view head) {
    return find_summed_header(head, "7z\xBC\xAF\x27\x1C", 2, 4, [](std::string_view) { return 20; });
}

bool has_partition_table(std::string_view head) {
    constexpr size_t sector_size = 512;
    if (head.size() <= sector_size || head.substr(510, 2) != "\x55\xAA") return false;
    bool has_partition = false;
    for (size_t entry = 446; entry < 510; entry += 16) {
        if ((head[entry] & 0x7F) != 0) return false;
        has_partition |= head[entry + 4] != 0 && load<uint32_t>(&head[entry + 12]) != 0;
    }
    return has_partition;
}

/// The type of the archive behind a program or other bytes; else empty.
std::string_view appended_archive(const Content& content, std::string_view head, bool is_program) {
    if (is_program && find_7z_start(head) != npos) return "application/x-7z-compressed";
    if (is_program && find_rar_start(head) != npos) return "application/vnd.rar";
    const std::optional<ZipListing> directory = read_zip_listing(content);
    return directory && (directory->ends_split_set || !directory->members.empty()) ? extract::types::zip : "";
}

constexpr size_t sample_size = 4096;

/// How far from its opening byte one of the common codes closes; 0 for the other codes.
size_t reach_of_wordperfect_code(unsigned char code) {
    if (code == 0xC0 || code == 0xC5 || code == 0xCB || code == 0xD0) return 5;
    return code == 0xCE || code == 0xD8 ? 3 : 0;
}

/// In WordPerfect 4.2, each byte from 0xC0 up opens a code, and the same byte closes it.
bool has_wordperfect_codes(std::string_view sample) {
    constexpr size_t longest_plain_code = 128;
    constexpr std::string_view codes_with_text = "\xD1\xD2\xE2\xF2";
    bool has_common_code = false;
    for (size_t at = 0; at < sample.size(); ++at) {
        const auto byte = static_cast<unsigned char>(sample[at]);
        if (byte == 0) return false;
        if (byte < 0xC0) continue;
        const size_t reach = reach_of_wordperfect_code(byte);
        const size_t end = sample.find(sample[at], at + std::max<size_t>(reach, 1));
        const size_t size = std::min(end, sample.size()) - at;
        if (size > (reach > 0 ? reach : longest_plain_code) && codes_with_text.find(sample[at]) == npos)
            return false;
        if (end == npos) return has_common_code && sample.size() == sample_size;
        // Accented letters may pair up too, but seldom around a control byte.
        has_common_code |= reach > 0 && std::ranges::any_of(sample.substr(at, size),
                                                            [](unsigned char each) { return each < ' '; });
        at = end;
    }
    return has_common_code;
}

/// For the formats that have no signature. Empty if it is none of them.
std::string_view type_by_structure(std::string_view sample) {
    if (starts_as_zlib(sample)) return zlib_type;
    // The sample may end within a character.
    if (extract::is_utf8(sample.substr(0, character_start(sample, sample_size - 1)))) return {};
    return has_wordperfect_codes(sample) ? "application/vnd.wordperfect" : "";
}

std::string type_by_libmagic(std::string_view head) {
    const char* answer = magic_buffer(magic_database(), head.data(), head.size());
    const std::string type = to_lower(answer != nullptr ? answer : extract::types::unknown);
    // identify() has judged text and mail, and libmagic takes one in a thousand random files for zlib.
    const bool is_ruled_out = type.starts_with("text/") || type.starts_with("message/") || type == zlib_type;
    return is_ruled_out ? std::string(extract::types::unknown) : type;
}

}  // namespace

size_t find_rar_start(std::string_view head) {
    using namespace std::literals;
    const auto size4 = [](std::string_view header) { return static_cast<uint8_t>(header[5] - 2); };
    const auto size5 = [](std::string_view header) { return static_cast<uint8_t>(header[4] + 1); };
    return std::min(find_summed_header(head, "Rar!\x1A\7\0"sv, 0, 2, size4),
                    find_summed_header(head, "Rar!\x1A\7\1\0"sv, 0, 4, size5));
}

bool is_apple_disk_image(const Content& content) {
    using namespace std::literals;
    constexpr size_t trailer_size = 512;
    std::string buffer;
    return content.size() >= trailer_size &&
           content.read(content.size() - trailer_size, 8, buffer) == "koly\0\0\0\4"sv;
}

std::string refine_unknown(const Content& content) {
    if (is_apple_disk_image(content)) return std::string(apple_disk_image);
    constexpr size_t head_size = size_t{1} << 20;
    std::string buffer;
    const std::string_view head = content.read(0, head_size, buffer);
    if (has_partition_table(head)) return "application/x-raw-disk-image";
    if (const std::string_view type = type_by_structure(head.substr(0, sample_size)); !type.empty())
        return std::string(type);
    std::string type = type_by_libmagic(head);
    const bool is_program = head.starts_with("MZ") || head.starts_with("\177ELF");
    if (is_program || type == extract::types::unknown) {
        if (const std::string_view inner = appended_archive(content, head, is_program); !inner.empty())
            return std::string(inner);
    }
    return type;
}

std::string refine_text(const Content& content) {
    std::string buffer;
    const std::string_view sample = content.read(0, sample_size, buffer);
    if (const std::string_view type = type_by_structure(sample); !type.empty()) return std::string(type);
    if (!extract::has_binary_header(sample) || !extract::non_ascii_charset(sample).empty())
        return std::string(extract::types::text);
    const std::string type = type_by_libmagic(sample);
    return type == extract::types::unknown ? std::string(extract::types::text) : type;
}

}  // namespace windrow::formats
