#pragma once

#include "formats/pdf/printed_line.h"

namespace windrow::formats {

/// Takes lines as find_lines gives them. Most PDFs are drawn in the order of reading, so that order is kept,
/// except where it parts a line from the one below that continues it. Slanted text comes last.
std::vector<PrintedLine> in_reading_order(std::vector<PrintedLine> lines);

}  // namespace windrow::formats
