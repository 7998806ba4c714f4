#pragma once

#include <functional>
#include <string_view>

#include "index/read/index.h"

// The query fields that culling adds.
namespace windrow::search {

/// Gives rows of the items that match, in any order and any number of times.
using RowFinder = std::function<void(const index::Index&, const std::function<void(RowRef)>& take)>;

/// For a name in lower case.
bool is_cull_field(std::string_view name);
/// Throws UsageError for a wrong value, or if the index was built without what the field needs.
RowFinder read_cull_field(std::string_view name, std::string_view value, const Schema& schema);

}  // namespace windrow::search
