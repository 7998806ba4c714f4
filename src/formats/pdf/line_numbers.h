#pragma once

#include <string>

#include "formats/pdf/printed_line.h"

namespace windrow::formats {

/// Pleadings and transcripts number their lines in the margin, which would break each phrase that spans two.
/// This takes such numbers out of the lines' words, drops the lines that have no others, and returns the
/// numbers.
std::string take_line_numbers(std::vector<PrintedLine>& lines);

}  // namespace windrow::formats
