#pragma once

#include <string>
#include <tuple>
#include <vector>

#include "formats/pdf/glyph.h"

namespace windrow::formats {

/// Print does not always say where a word ends: at a raised mark, at a drop cap, between spaced letters.
struct Readings {
    /// The whole page in UTF-8, with a line for each line of print. A raised mark is a word of its own.
    std::string text;
    /// A line for each such place as it could also be read, among enough neighbours for a phrase to match.
    std::string others;

    auto members() { return std::tie(text, others); }
};

/// Takes a page's glyphs in the order of drawing.
Readings readings_of(std::vector<Glyph> glyphs);

}  // namespace windrow::formats
