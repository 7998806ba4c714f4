#pragma once

#include "formats/pdf/printed_line.h"

namespace windrow::formats {

/// Print does not always say where a word ends: at a raised mark, at a drop cap, between spaced letters.
struct Readings {
    /// The whole page, in which a raised mark is a word of its own.
    std::string text;
    /// A line for each such place as it could also be read, among enough neighbours for a phrase to match.
    std::string others;
};

Readings readings_of(const std::vector<PrintedLine>& lines);

}  // namespace windrow::formats
