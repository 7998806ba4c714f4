#pragma once

#include "formats/pdf/glyph.h"

namespace windrow::formats {

/// TeX and typewriters draw an accent and its letter as two glyphs, in either order. If these are such a
/// pair, `first` becomes the accented letter.
bool join_accent(Glyph& first, const Glyph& second);

}  // namespace windrow::formats
