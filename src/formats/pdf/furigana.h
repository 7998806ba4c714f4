#pragma once

#include <string>

#include "formats/pdf/printed_line.h"

namespace windrow::formats {

/// Furigana are small kana that spell out the word below them, and would break each phrase that spans two
/// lines. This takes them out of the lines, which must be as find_lines gives them, and returns their text.
std::string take_furigana(std::vector<PrintedLine>& lines);

}  // namespace windrow::formats
