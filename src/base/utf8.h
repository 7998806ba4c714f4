#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace windrow::inline base {

inline bool is_continuation_byte(char byte) {
    return (static_cast<unsigned char>(byte) & 0xC0) == 0x80;
}

/// The start of the character that holds byte `at`.
inline size_t character_start(std::string_view text, size_t at) {
    for (int step = 0; step < 3 && at > 0 && at < text.size() && is_continuation_byte(text[at]); ++step) --at;
    return at;
}

int next_multibyte_character(std::string_view text, size_t& at);

/// Decodes the character at `at` and steps past it. Negative for bytes that are not UTF-8.
inline int next_character(std::string_view text, size_t& at) {
    return static_cast<unsigned char>(text[at]) < 0x80 ? text[at++] : next_multibyte_character(text, at);
}

void append_character(std::string& text, int character);

/// Valid UTF-8 for any bytes: each stray byte is spelled \xNN, so distinct file names stay distinct.
std::string escape_stray_bytes(std::string_view bytes);

/// Text for a terminal: control characters and direction overrides are spelled out, except line ends and
/// tabs.
std::string printable_text(std::string_view text);

/// As printable_text, with line ends and tabs spelled out too.
std::string printable_line(std::string_view text);

}  // namespace windrow::inline base
