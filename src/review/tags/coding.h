#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "search/match/hits.h"

namespace windrow::review {

/// How far a review has got. Each list is in row order.
struct Coding {
    /// An item with both tags is in neither of these.
    std::vector<RowRef> yes;
    std::vector<RowRef> no;
    std::vector<RowRef> both;
    /// The items of the scope that have neither tag.
    std::vector<RowRef> unreviewed;
    /// How many items of the scope have the tag for yes.
    uint64_t found = 0;
};

/// A scope of nothing stands for all items. Tagged items outside it are listed too, as they teach as much.
Coding read_coding(const index::Index& index, std::string_view yes, std::string_view no,
                   const std::optional<search::Hits>& scope);

/// A simple random sample of at most `size` items. Which ones, and their order, depends only on their ids and
/// the seed.
std::vector<RowRef> draw_items(const index::Index& index, const std::vector<RowRef>& items, size_t size,
                               uint64_t seed);

}  // namespace windrow::review
