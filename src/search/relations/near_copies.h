#pragma once

#include <string>
#include <vector>

#include "index/read/index.h"
#include "search/relations/bounded_cache.h"

namespace windrow::search {

struct NearCopy {
    RowRef item;
    /// From 0 to 1.
    double similarity = 0;
};

/// Items whose bodies are nearly the same. It finds none unless the index was built with near-duplicates.
/// It caches, so it belongs to one thread.
class NearCopies {
  public:
    explicit NearCopies(const index::Index& index);

    /// The other items that reach the index's threshold, exact copies included: most similar first, then by
    /// id. The time is in proportion to their number, so ask `group` of each of many items, and not this.
    std::vector<NearCopy> find(RowRef item) const;

    /// The id of the item that leads its group, which may be its own. Each item follows its near copy with
    /// the lowest id. None for an item with too little text.
    ItemId group(RowRef item) const;

  private:
    using Ranked = std::vector<std::pair<ItemId, RowRef>>;

    std::vector<std::string> keys_of(RowRef item) const;
    double similarity(RowRef a, RowRef b) const;
    Ranked first_in_band(const std::string& key) const;
    RowRef leader_of(RowRef item) const;

    const index::Index& index_;
    double threshold_;
    mutable BoundedCache<std::string, Ranked> crowded_bands_;
    mutable BoundedCache<RowRef, ItemId> groups_;
};

}  // namespace windrow::search
