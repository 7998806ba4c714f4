#pragma once

#include <span>
#include <vector>

#include "formats/pdf/glyph.h"

namespace windrow::formats {

/// Glyphs that touch. A word also ends where the size or the baseline changes.
struct PrintedWord {
    std::span<const Glyph> glyphs;
    bool has_space_after = false;

    float left() const { return glyphs.front().left; }
    float right() const { return glyphs.back().right; }
    float baseline() const { return glyphs.front().baseline; }
    float size() const { return glyphs.front().size; }
    Direction direction() const { return glyphs.front().direction; }
};

struct PrintedLine {
    /// From the left, whichever way the line is read.
    std::vector<Glyph> glyphs;
    /// They point into `glyphs`.
    std::vector<PrintedWord> words = {};
    Direction direction = Direction::right;
    float left = 0;
    float right = 0;
    /// These two are those of its largest glyph.
    float baseline = 0;
    float size = 0;
    /// It rises in the order in which lines are drawn.
    size_t order = 0;
};

}  // namespace windrow::formats
