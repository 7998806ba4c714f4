#include "base/bytes.h"

#include <charconv>

#include "base/error.h"

namespace windrow::inline base {

void ByteReader::fail() {
    throw DamageError("stored data is damaged: a value runs past the end of its record");
}

std::string to_hex(std::string_view bytes) {
    constexpr std::string_view digits = "0123456789abcdef";
    std::string hex(bytes.size() * 2, '\0');
    char* out = hex.data();
    for (const unsigned char byte : bytes) {
        *out++ = digits[byte >> 4];
        *out++ = digits[byte & 15];
    }
    return hex;
}

std::optional<std::string> from_hex(std::string_view hex) {
    if (hex.size() % 2 != 0) return std::nullopt;
    std::string bytes;
    for (const char* pair = hex.data(); pair != hex.data() + hex.size(); pair += 2) {
        unsigned char byte = 0;
        if (std::from_chars(pair, pair + 2, byte, 16).ptr != pair + 2) return std::nullopt;
        bytes += static_cast<char>(byte);
    }
    return bytes;
}

}  // namespace windrow::inline base
