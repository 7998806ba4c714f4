#pragma once

#include <cstdint>
#include <optional>

#include "index/read/row_reader.h"
#include "search/match/hits.h"

// Hits rank by falling score, and then by id.
namespace windrow::search {

/// As `a < b`, mostly without a call of memcmp.
inline bool sorts_before(const ItemId& a, const ItemId& b) {
    return a.value[0] != b.value[0] ? a.value[0] < b.value[0] : a < b;
}

/// The best `limit` hits in order, or all for 0.
Hits rank(const index::Index& index, Hits hits, size_t limit);

/// Keeps enough of one segment's hits that the best `limit` are among them. An id is read only to break a
/// tie.
class BestHits {
  public:
    static constexpr size_t all = SIZE_MAX;

    /// Requires a limit above 0.
    BestHits(const index::Segment& segment, size_t limit) : catalog_(segment), limit_(limit) {}

    /// No hit with a lower score is wanted.
    int64_t least_score() const { return least_score_; }

    /// Requires that the hit reaches the least score.
    void add(const Hit& hit) {
        if (hit.score == least_score_ && last_id_ && sorts_before(*last_id_, catalog_.id(hit.item.row)))
            return;
        if (hit.score > least_score_ && limit_ != all) note_score(hit.score);
        hits_.push_back(hit);
        if (hits_.size() / 2 > limit_ && hits_.size() >= least_to_prune) prune();
    }

    /// In row order if there is no limit.
    Hits take() {
        drop_outscored();
        return std::move(hits_);
    }

  private:
    static constexpr size_t least_to_prune = 128;

    void drop_outscored();
    void note_score(int64_t score);
    void prune();

    index::RowReader catalog_;
    size_t limit_;
    Hits hits_;
    /// The best `limit_` scores above 0, as a heap with the lowest first.
    std::vector<int64_t> best_scores_;
    int64_t least_score_ = 0;
    /// If it is known: the highest id that is wanted among the hits with the least score.
    std::optional<ItemId> last_id_;
};

}  // namespace windrow::search
