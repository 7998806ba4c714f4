#include "formats/pdf/vertical_text.h"

#include <algorithm>
#include <cmath>

namespace windrow::formats {
namespace {

float middle_of(const Glyph& glyph) {
    return (glyph.left + glyph.right) / 2;
}

/// Punctuation and small kana are set off the column's middle.
bool is_below(const Glyph& next, const Glyph& glyph) {
    const float step = next.baseline - glyph.baseline;
    return step > 0.3F * glyph.size && step < 1.8F * glyph.size && next.direction == glyph.direction &&
           std::abs(middle_of(next) - middle_of(glyph)) < 0.7F * glyph.size;
}

bool is_beside(const Glyph& next, const Glyph& glyph) {
    return next.direction == glyph.direction &&
           std::abs(next.baseline - glyph.baseline) < 0.3F * glyph.size &&
           std::abs(next.left - glyph.right) < 0.5F * glyph.size;
}

/// Other stacked glyphs are more often a column of a table, or line numbers.
bool may_run_down(const Glyph& glyph) {
    const bool is_hangul = glyph.character >= 0xAC00 && glyph.character <= 0xD7A3;
    return glyph.has_vertical_font || is_hangul || is_chinese_or_japanese(glyph.character);
}

void turn(std::span<Glyph> column) {
    // In font sizes. They put upright glyphs in line with any Latin words that lie on their side among them.
    constexpr float ascent = 0.88F;
    constexpr float middle_height = 0.35F;
    const Glyph top = column.front();
    for (Glyph& glyph : column) {
        glyph.left = glyph.baseline - ascent * glyph.size;
        glyph.right = glyph.left + glyph.size;
        glyph.baseline = middle_height * top.size - middle_of(top);
        if (top.direction != Direction::slanted)
            glyph.direction = static_cast<Direction>((static_cast<int>(top.direction) + 1) % 4);
    }
}

}  // namespace

void turn_columns(std::span<Glyph> glyphs) {
    for (size_t begin = 0, end = 1; end < glyphs.size(); begin = end++) {
        while (end < glyphs.size() && is_below(glyphs[end], glyphs[end - 1])) ++end;
        if (end - begin < 2) continue;
        // Its first glyph may end a level line, and its last may start one.
        const size_t first = begin > 0 && is_beside(glyphs[begin], glyphs[begin - 1]) ? begin + 1 : begin;
        const size_t last = end < glyphs.size() && is_beside(glyphs[end], glyphs[end - 1]) ? end - 1 : end;
        const std::span<Glyph> column = glyphs.subspan(first, last - first);
        if (column.size() >= 2 && 2 * std::ranges::count_if(column, may_run_down) >= std::ssize(column))
            turn(column);
    }
}

}  // namespace windrow::formats
