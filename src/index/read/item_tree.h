#pragma once

#include <functional>
#include <vector>

#include "index/read/index.h"

namespace windrow::index {

/// Gives every item for as long as `take` returns true: by source, each before those inside it.
/// The order is the same for any number of ranks.
void for_each_item_in_order(const Index& index, const std::function<bool(RowRef, const Item&)>& take);

/// The items that enclose an item, from the top-level file down. `find` gives the item with an id.
std::vector<Item> ancestors_of(const Item& item, const std::function<Item(const ItemId&)>& find);

/// The item's ancestors, and then the item itself.
std::vector<Item> lineage_of(const Index& index, RowRef item);

}  // namespace windrow::index
