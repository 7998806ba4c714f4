#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/json.h"
#include "review/selector.h"

namespace windrow::review {

/// The families that only a date filter keeps from `hits`, and whose heads have no date of the kind that it
/// asks for. Containers, known files and folded duplicates do not count. Nothing if there is no date filter.
/// `criteria` are the selector's.
std::optional<uint64_t> count_undated_families(Selector& selector, const Criteria& criteria,
                                               const search::Hits& hits);

/// A sentence for that count.
std::string describe_undated_families(uint64_t count);
/// Adds the key `undated_families` to an open object.
void add_undated_families(JsonWriter& json, std::optional<uint64_t> count);

}  // namespace windrow::review
