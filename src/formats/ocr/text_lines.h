#pragma once

#include <vector>

#include "formats/ocr/chains.h"

namespace windrow::formats {

/// The places in a grey image that may hold text, the likeliest first. It errs towards too many, and takes a
/// few hundredths of the time that reading a page does.
std::vector<TextLine> find_text_lines(Pix& grey);

/// The angle in radians by which the long lines fall to the right; 0 if there are none.
double skew_of(const std::vector<TextLine>& lines);

/// The lines' indexes, row by row, except that a paragraph is followed to its end.
std::vector<size_t> reading_order(const std::vector<TextLine>& lines);

}  // namespace windrow::formats
