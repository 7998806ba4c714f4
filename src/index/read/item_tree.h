#pragma once

#include <functional>

#include "index/read/index.h"

namespace windrow::index {

/// Gives every item for as long as `take` returns true: by source, each before those inside it.
/// The order is the same for any number of ranks.
void for_each_item_in_order(const Index& index, const std::function<bool(RowRef, const Item&)>& take);

}  // namespace windrow::index
