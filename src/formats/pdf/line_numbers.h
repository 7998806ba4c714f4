#pragma once

#include "formats/pdf/printed_line.h"

namespace windrow::formats {

/// Pleadings and transcripts number their lines in the margin, which would break each phrase that spans two.
void move_line_numbers_to_end(std::vector<PrintedLine>& lines);

}  // namespace windrow::formats
