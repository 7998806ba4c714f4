#pragma once

#include <span>

#include "formats/pdf/glyph.h"

namespace windrow::formats {

/// Whether it belongs to Chinese or Japanese, which have no spaces and may be written downwards.
constexpr bool is_chinese_or_japanese(char32_t character) {
    return (character >= 0x2E80 && character <= 0x9FFF) || (character >= 0xF900 && character <= 0xFAFF) ||
           (character >= 0xFE10 && character <= 0xFE4F) || (character >= 0xFF00 && character <= 0xFF9F) ||
           (character >= 0x20000 && character <= 0x3FFFF);
}

/// Finds upright glyphs that are drawn one below the other, and makes each such column a line that runs down.
void turn_columns(std::span<Glyph> glyphs);

}  // namespace windrow::formats
