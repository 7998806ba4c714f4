#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "index/read/index.h"

namespace windrow::search {

/// Numbers the items whose text is in several rows. Those rows may lie in any segments, so the matcher skips
/// them there, and searches these items as if they were the rows of one more segment.
class SplitItems {
  public:
    explicit SplitItems(const index::Index& index) : index_(index) {
        for (const index::Segment& segment : index.segments())
            starts_.push_back(size() + static_cast<uint32_t>(segment.part_rows().first.size()));
    }

    uint32_t size() const { return starts_.back(); }

    /// Of the item to which a row belongs.
    uint32_t number_of(RowRef row) const {
        const RowRef first = index_.part_at(row)->first;
        const std::vector<uint32_t>& rows = first_rows(first.segment);
        return starts_[first.segment] +
               static_cast<uint32_t>(std::ranges::lower_bound(rows, first.row) - rows.begin());
    }

    RowRef item(uint32_t number) const {
        const auto segment =
            static_cast<uint32_t>(std::ranges::upper_bound(starts_, number) - starts_.begin() - 1);
        return index_.item_at({segment, first_rows(segment).at(number - starts_[segment])});
    }

  private:
    const std::vector<uint32_t>& first_rows(uint32_t segment) const {
        return index_.segments().at(segment).part_rows().first;
    }

    const index::Index& index_;
    /// By segment, the number of the first item whose text starts there.
    std::vector<uint32_t> starts_ = {0};
};

}  // namespace windrow::search
