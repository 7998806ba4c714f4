#pragma once

#include <cstdint>
#include <vector>

#include "index/read/index.h"

namespace windrow::search {

/// Scores are whole millionths, so that a sum does not depend on its order, nor a ranking on the segments.
constexpr double score_scale = 1e6;

struct Hit {
    RowRef item;
    int64_t score = 0;

    double real_score() const { return static_cast<double>(score) / score_scale; }
};

/// In row order, with no item twice.
using Hits = std::vector<Hit>;

/// Puts any hits in order, and adds up the scores of each item.
Hits gather(Hits hits);
Hits unite(const Hits& a, const Hits& b);
/// With the scores added.
Hits intersect(const Hits& a, const Hits& b);
Hits subtract(const Hits& a, const Hits& b);
bool contains(const Hits& hits, RowRef item);
/// Those of the hits that are in `items`, with their own scores.
Hits among(Hits hits, const Hits& items);

/// Unites any number of sets in n log n.
class HitsUnion {
  public:
    void add(Hits hits);
    Hits take();

  private:
    /// Each is over twice the size of the next.
    std::vector<Hits> sets_;
};

}  // namespace windrow::search
