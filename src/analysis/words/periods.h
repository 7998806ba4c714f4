#pragma once

#include <optional>
#include <string_view>

#include "base/time.h"

namespace windrow::analysis {

/// Reads all that read_date does, and longer periods: "1850-1859", "2001-03 to 2001-06", "the 1850s",
/// "the 19th century" and "1500 BC". Nothing for one that counts from an unknown day, such as "1500 years
/// ago".
std::optional<Period> read_period(std::string_view text, std::string_view style = {});

}  // namespace windrow::analysis
