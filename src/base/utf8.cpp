#include "base/utf8.h"

#include <fmt/core.h>
#include <unicode/utf8.h>

#include <array>
#include <cstdint>

#include "base/simd.h"

namespace windrow::inline base {
namespace {

bool steers_terminal(int character) {
    const bool control = character < 0x20 || (character >= 0x7F && character <= 0x9F);
    const bool reorders =
        (character >= 0x202A && character <= 0x202E) || (character >= 0x2066 && character <= 0x2069);
    return control || reorders;
}

template <class MustEscape>
std::string escape(std::string_view text, MustEscape must_escape) {
    // Bytes are signed here, so those beyond ASCII are below the space.
    if (!has_byte(text, [](auto bytes) { return (bytes < ' ') | (bytes > '~'); })) return std::string(text);
    std::string result;
    size_t copied = 0;
    for (size_t at = 0; at < text.size();) {
        if (text.size() - at >= sizeof(ByteVector)) {
            const auto bytes = load<ByteVector>(&text[at]);
            const int plain = std::countr_one(top_bits((bytes >= ' ') & (bytes <= '~')));
            at += plain;
            if (plain == sizeof bytes) continue;
        }
        const size_t start = at;
        const int character = next_character(text, at);
        if (character >= ' ' && character <= '~') continue;
        if (character >= 0 && !must_escape(character, text.substr(at))) continue;
        result += text.substr(copied, start - copied);
        copied = at;
        if (character >= 0x7F) {
            result += fmt::format("\\u{:04x}", character);
            continue;
        }
        for (const unsigned char byte : text.substr(start, at - start))
            result += fmt::format("\\x{:02x}", byte);
    }
    return result += text.substr(copied);
}

}  // namespace

int next_multibyte_character(std::string_view text, size_t& at) {
    UChar32 character = 0;
    const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
    U8_NEXT(bytes, at, text.size(), character);
    return character;
}

void append_character(std::string& text, int character) {
    std::array<uint8_t, U8_MAX_LENGTH> bytes{};
    size_t size = 0;
    U8_APPEND_UNSAFE(bytes, size, character);
    text.append(reinterpret_cast<const char*>(bytes.data()), size);
}

std::string escape_stray_bytes(std::string_view bytes) {
    return escape(bytes, [](int, std::string_view) { return false; });
}

std::string printable_text(std::string_view text) {
    return escape(text, [](int character, std::string_view rest) {
        const bool layout =
            character == '\n' || character == '\t' || (character == '\r' && rest.starts_with('\n'));
        return !layout && steers_terminal(character);
    });
}

std::string printable_line(std::string_view text) {
    return escape(text, [](int character, std::string_view) { return steers_terminal(character); });
}

}  // namespace windrow::inline base
