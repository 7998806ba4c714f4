#pragma once

#include <cstddef>
#include <string>

#include "formats/ole/biff.h"

namespace windrow::formats::ole {

/// Reads a formula whose tokens take `size` bytes, and returns the strings in it, a line each.
std::string formula_strings(BiffReader& in, size_t size);

/// Reads one value of an array, or of a cell that is kept from a linked workbook.
std::string take_constant(BiffReader& in);

}  // namespace windrow::formats::ole
