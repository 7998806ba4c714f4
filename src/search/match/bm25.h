#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "search/match/hits.h"

namespace windrow::search {

/// Xapian's BM25Weight with its default parameters, for one term.
class Bm25 {
  public:
    /// Scores everything 0.
    Bm25() = default;

    /// Of the index's `items`, which have so many `words` in all, `holders` have the term.
    Bm25(uint64_t items, uint64_t words, uint64_t holders) {
        const double odds = (static_cast<double>(items) - static_cast<double>(holders) + 0.5) /
                            (static_cast<double>(holders) + 0.5);
        ceiling_ = 2 * std::log(odds < 2 ? odds / 2 + 1 : odds) * score_scale;
        mean_length_ = static_cast<double>(words) / static_cast<double>(items);
    }

    int64_t ceiling() const { return static_cast<int64_t>(ceiling_) + 1; }

    /// Requires an occurrence.
    int64_t score(double occurrences, double length) const {
        const double relative_length = std::max(length / mean_length_, 0.5);
        return static_cast<int64_t>(ceiling_ * occurrences / (occurrences + (1 + relative_length) / 2));
    }

    /// With fewer occurrences than this, no item reaches the score, however short it is.
    uint32_t least_occurrences_for(int64_t wanted) const {
        const auto goal = static_cast<double>(wanted);
        if (goal >= ceiling_) return UINT32_MAX;
        // A little less than 1 is added, so that no error of rounding can lose a hit.
        return static_cast<uint32_t>(std::clamp(0.75 * goal / (ceiling_ - goal) + 0.99, 1.0, 50.0));
    }

  private:
    double ceiling_ = 0;
    double mean_length_ = 1;
};

}  // namespace windrow::search
