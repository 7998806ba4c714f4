#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/ascii.h"
#include "base/bytes.h"
#include "formats/sdk/utf16.h"

// Numbers and strings as Office stores them. Reading past the end throws DamageError.
namespace windrow::formats::ole {

inline std::string_view from(std::string_view bytes, uint64_t offset) {
    ByteReader reader(bytes);
    reader.take(offset);
    return reader.rest();
}

inline std::string_view part(std::string_view bytes, uint64_t offset, uint64_t size) {
    return ByteReader(from(bytes, offset)).take(size);
}

template <class T>
T at(std::string_view bytes, uint64_t offset) {
    return ByteReader(from(bytes, offset)).fixed<T>();
}

inline std::string_view before_zero(std::string_view text) {
    return text.substr(0, text.find('\0'));
}

inline bool has_word_character(std::string_view text) {
    return std::ranges::any_of(text, [](char c) { return is_alphanumeric(c) || !is_ascii(c); });
}

/// Calls `take` with each line that is not blank.
template <class Take>
void for_each_line(std::string_view text, Take take) {
    while (!text.empty()) {
        const auto end = std::ranges::find_if(text, [](unsigned char c) { return c < ' ' && c != '\t'; });
        const std::string_view line(text.begin(), end);
        text.remove_prefix(std::min(line.size() + 1, text.size()));
        if (!trim(line).empty()) take(line);
    }
}

/// The code page of a font's charset, or 0 for those that programs state for any text.
unsigned code_page_of_font(uint8_t charset);

/// UTF-16 whose high bytes, all zero, have been left out.
std::string from_narrow_utf16(std::string_view bytes);

}  // namespace windrow::formats::ole
