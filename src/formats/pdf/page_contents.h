#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "formats/pdf/font.h"
#include "formats/pdf/glyph.h"

namespace windrow::formats {

inline float area_of(fz_rect box) {
    return (box.x1 - box.x0) * (box.y1 - box.y0);
}

struct Picture {
    /// The part of it that shows.
    fz_rect box;
    float dots_per_inch = 0;
    /// It is written into the page's contents, or belongs to an annotation.
    bool is_inline_or_annotation = false;
};

/// What a page draws. Places are in points from the top left of its media box, as it is shown.
struct PageContents {
    fz_rect box{};
    /// In the order of drawing, without spaces.
    std::vector<Glyph> glyphs;
    /// A line for each passage that is printed one way while `glyphs` has its /ActualText, which differs.
    std::string replaced_text;
    std::unordered_map<const pdf_font_desc*, Font> fonts;
    /// How many characters are drawn with ink.
    size_t visible = 0;
    /// How many are drawn without, as OCR programs leave them, and where. The page's edges do not count.
    size_t invisible = 0;
    fz_rect invisible_box = fz_empty_rect;
    /// Filled shapes with curves, as letters are when they have been turned into outlines.
    size_t outlines = 0;
    std::vector<Picture> pictures;
    /// Something that may have held text could not be read.
    bool is_damaged = false;
};

}  // namespace windrow::formats
