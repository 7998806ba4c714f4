#pragma once

#include <map>
#include <vector>

#include "review/selection.h"

namespace windrow::review {

/// Knows the containers above families, and looks each up once.
class Lineages {
  public:
    explicit Lineages(const index::Index& index) : index_(index) {}

    /// The items that enclose it, from the top-level file down.
    std::vector<Item> above(const Item& item);
    /// The families with this fate, by custodian, source and place in it, whatever the number of ranks.
    std::vector<size_t> in_order(const Selection& selection, Fate fate);

  private:
    const Item& container(const ItemId& id);

    const index::Index& index_;
    std::map<ItemId, Item> containers_;
};

}  // namespace windrow::review
