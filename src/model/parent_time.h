#pragma once

#include <cstdint>

namespace windrow::inline model {

/// As a child's modified time: the child is its parent in another form, such as unpacked, and has its time.
constexpr int64_t parent_time = INT64_MIN;

}  // namespace windrow::inline model
