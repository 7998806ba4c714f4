#pragma once

#include <span>
#include <string>
#include <string_view>

#include "formats/pdf/glyph.h"

// A PDF says only where characters stand, so Hebrew and Arabic come in the order of print: from the left.
namespace windrow::formats {

std::u32string characters_in(std::string_view utf8);

/// The share of the letters that run from right to left, from 0 to 1.
double right_to_left_share(std::span<const Glyph> glyphs);

/// Takes characters in the order of reading, as those of a ligature are.
std::u32string in_order_of_print(std::u32string characters);

/// Whether a line is read from its right end. `page_share` is right_to_left_share of its page.
bool starts_at_right(std::span<const Glyph> line, double page_share);

/// Takes a line in the order of print. Numbers and Latin words in it keep their own order.
std::string in_order_of_reading(std::string_view line, bool starts_at_right);

}  // namespace windrow::formats
