#pragma once

#include <unicode/uchar.h>

#include <string_view>

namespace windrow::analysis {

/// Whether a character that is part of no word changes what a text means, as $, %, + or an emoji does.
/// Punctuation does not, nor do the characters with which mail is quoted.
inline bool is_sign(int character) {
    const auto is_among = [&](std::u32string_view some) {
        return some.find(static_cast<char32_t>(character)) != std::u32string_view::npos;
    };
    constexpr uint32_t symbols = U_GC_SC_MASK | U_GC_SM_MASK | U_GC_SO_MASK;
    return is_among(U"#%&§‰") || ((U_GET_GC_MASK(character) & symbols) != 0 && !is_among(U"<>|~"));
}

}  // namespace windrow::analysis
