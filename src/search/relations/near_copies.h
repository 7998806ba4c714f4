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
    /// `group` keeps the leaders of at most `table_rows` rows in memory, at 8 bytes each.
    explicit NearCopies(const index::Index& index, size_t table_rows = size_t{8} << 20);

    /// The other items that reach the index's threshold, exact copies included: most similar first, then by
    /// id. The time is in proportion to their number, so ask `group` of each of many items, and not this.
    std::vector<NearCopy> find(RowRef item) const;

    /// The id of the item that leads its group, which may be its own. Each item follows its near copy with
    /// the lowest id. None for an item with too little text. The first calls look up the item's bands. Once
    /// those have cost about as much as one pass over all bands, that pass finds the leaders for later calls.
    ItemId group(RowRef item) const;

  private:
    using Ranked = std::vector<std::pair<ItemId, RowRef>>;

    std::vector<std::string> keys_of(RowRef item) const;
    double similarity(RowRef a, RowRef b) const;
    Ranked first_in_band(const std::string& key) const;
    RowRef better_leader(RowRef item, RowRef leader, const Ranked& candidates) const;
    RowRef leader_of(RowRef item) const;
    ItemId follow_leaders(RowRef item) const;
    uint64_t number_of(RowRef row) const { return segment_starts_[row.segment] + row.row; }
    /// Null if the table does not cover the item.
    RowRef* leader_in_table(RowRef item) const;
    void fill_table_around(RowRef item) const;

    const index::Index& index_;
    double threshold_;
    size_t table_rows_;
    /// The number of rows before each segment, and then of all.
    std::vector<uint64_t> segment_starts_{0};
    /// The leaders of consecutive rows, from the one with the number `table_start_`.
    mutable std::vector<RowRef> table_;
    mutable uint64_t table_start_ = 0;
    /// The calls of `group` that the table could not serve, since it was last filled.
    mutable uint64_t misses_ = 0;
    mutable BoundedCache<std::string, Ranked> crowded_bands_;
    mutable BoundedCache<RowRef, ItemId> groups_;
};

}  // namespace windrow::search
