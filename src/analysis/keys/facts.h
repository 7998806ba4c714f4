#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "model/schema.h"

namespace windrow::analysis {

using TakeFact = std::function<void(std::string_view key, uint64_t weight, std::string_view payload)>;

/// Calls `take` for all that a document adds to the full-text index besides its words: filter terms and
/// values.
void for_each_fact(std::string_view document, const Schema& schema, const TakeFact& take);

}  // namespace windrow::analysis
