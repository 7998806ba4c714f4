#pragma once

#include "formats/pdf/printed_line.h"

namespace windrow::formats {

/// Takes glyphs in the order of drawing. Gives their lines, by direction and from the top down. Text that is
/// printed twice in one place, for boldness or as a shadow, is kept once.
std::vector<PrintedLine> find_lines(std::vector<Glyph> glyphs);

}  // namespace windrow::formats
