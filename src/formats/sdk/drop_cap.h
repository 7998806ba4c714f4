#pragma once

#include <unicode/uchar.h>

#include <string_view>

#include "base/utf8.h"

namespace windrow::formats {

/// Word makes a paragraph of what it drops. One letter, perhaps after a quotation mark, goes on in the next
/// paragraph; more is likely a whole word.
inline bool is_dropped_letter(std::string_view text) {
    size_t at = 0;
    const auto next = [&] { return at < text.size() ? next_character(text, at) : 0; };
    int letter = next();
    if (u_hasBinaryProperty(letter, UCHAR_QUOTATION_MARK)) letter = next();
    return at == text.size() && u_isalpha(letter);
}

}  // namespace windrow::formats
