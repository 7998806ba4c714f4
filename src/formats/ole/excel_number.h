#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace windrow::ole {

/// What a cell's format says that its number means.
enum class NumberStyle : uint8_t { plain, percent, date, time };

NumberStyle style_of_built_in_format(unsigned id);
NumberStyle style_of_format(std::string_view code);

/// As a person would type it: 1234.5, 15%, 2001-06-30 or 12:30.
std::string format_number(double value, NumberStyle style, bool counts_from_1904);

/// Excel's packing of a number into 30 bits.
double unpack_number(uint32_t packed);

}  // namespace windrow::ole
