#pragma once

#include <compare>
#include <cstdint>
#include <tuple>

namespace windrow::inline model {

/// A row of an index. An item is known by its own row, which is the last if its text is in parts.
struct RowRef {
    uint32_t segment = 0;
    uint32_t row = 0;

    auto operator<=>(const RowRef&) const = default;
    auto members() { return std::tie(segment, row); }
};

}  // namespace windrow::inline model
