#include "index/write/merge/fold_plan.h"

#include <algorithm>

namespace windrow::index {

std::vector<Fold> plan_folds(const std::vector<FoldCandidate>& segments, bool folds_small,
                             uint64_t most_weight) {
    std::vector<Fold> folds;
    for (size_t end = segments.size(), first_small = end; end > 0;) {
        first_small = std::min(first_small, end);
        while (first_small > 0 && segments[first_small - 1].bytes <= largest_small_segment) --first_small;

        // The newest are folded, with each older one that is no larger than they are together. So a row's
        // segment tends to double each time that the row is copied.
        size_t first = end - 1;
        FoldCandidate sum = segments[first];
        for (; folds_small && end - first_small > most_small_segments && first > first_small; --first) {
            const FoldCandidate& older = segments[first - 1];
            const bool is_wanted = first - first_small >= most_small_segments || older.bytes <= sum.bytes;
            const bool fits =
                sum.bytes <= 3 * largest_small_segment && sum.weight + older.weight <= most_weight;
            if (!is_wanted || !fits) break;
            sum = {sum.bytes + older.bytes, sum.weight + older.weight};
        }
        if (end - first > 1 || segments[first].must_purge) folds.push_back({first, end});
        end = first;
    }
    std::ranges::reverse(folds);
    return folds;
}

}  // namespace windrow::index
