#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "search/match/hits.h"
#include "search/match/match_options.h"

namespace windrow::search {

/// The families to which some items belong, numbered in the order of their ids.
class Families {
  public:
    Families(
        const index::Index& index, const Hits& items, const Check& check = [] {});

    size_t size() const { return starts_.size() - 1; }
    RowRef head(size_t family) const { return members_[starts_[family]]; }
    /// The head, and then the others in row order.
    std::span<const RowRef> members(size_t family) const {
        return std::span(members_).subspan(starts_[family], starts_[family + 1] - starts_[family]);
    }
    /// The members of all families are numbered too, in the same order.
    size_t member_count() const { return members_.size(); }
    size_t first_member(size_t family) const { return starts_[family]; }
    /// The family of the item that had this place among `items`.
    size_t of_item(size_t place) const { return of_items_[place]; }

  private:
    std::vector<size_t> starts_;
    std::vector<RowRef> members_;
    std::vector<size_t> of_items_;
};

}  // namespace windrow::search
