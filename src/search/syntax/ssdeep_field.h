#pragma once

#include <string_view>

#include "search/syntax/search_fields.h"

namespace windrow::search {

/// Reads the value of `ssdeep:`, which is a hash or an item's id, and then perhaps "~" and the least score.
/// Throws UsageError.
RowFinder read_ssdeep_field(std::string_view value);

}  // namespace windrow::search
