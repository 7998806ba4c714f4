#pragma once

#include <string_view>

#include "search/syntax/search_fields.h"

namespace windrow::search {

/// For `bates:`, which takes a number, a pattern with * and ?, or a range such as ABC0010..ABC0020. It finds
/// the documents that have a page with such a number. Throws UsageError.
RowFinder read_bates_field(std::string_view value, const Schema& schema);

}  // namespace windrow::search
