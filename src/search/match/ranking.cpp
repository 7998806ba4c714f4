#include "search/match/ranking.h"

#include <algorithm>
#include <span>
#include <utility>

#include "search/match/prefetch.h"

namespace windrow::search {
namespace {

/// Drops the hits that score less than the one in place `limit`.
void keep_best_scores(Hits& hits, size_t limit) {
    const auto last = hits.begin() + static_cast<ptrdiff_t>(limit) - 1;
    std::ranges::nth_element(hits, last, std::greater(), &Hit::score);
    const int64_t least = last->score;
    hits.erase(std::remove_if(last, hits.end(), [&](const Hit& hit) { return hit.score < least; }),
               hits.end());
}

/// Of hits with equal scores, puts the `count` with the lowest ids first, in order. Returns the last one's
/// id.
template <class ReadId>
ItemId break_tie(std::span<Hit> tied, size_t count, ReadId read_id) {
    // The catalogs of a large index are opened one after another.
    if (tied.size() > 64) std::ranges::sort(tied, {}, &Hit::item);
    std::vector<std::pair<ItemId, RowRef>> by_id;
    by_id.reserve(tied.size());
    for (const Hit& hit : tied) by_id.emplace_back(read_id(hit.item), hit.item);
    const auto end = by_id.begin() + static_cast<ptrdiff_t>(count);
    const auto is_lower = [](const auto& a, const auto& b) { return sorts_before(a.first, b.first); };
    std::nth_element(by_id.begin(), end - 1, by_id.end(), is_lower);
    std::sort(by_id.begin(), end, is_lower);
    for (size_t at = 0; at < tied.size(); ++at) tied[at].item = by_id[at].second;
    return by_id[count - 1].first;
}

}  // namespace

Hits rank(const index::Index& index, Hits hits, size_t limit) {
    if (limit == 0 || limit > hits.size()) limit = hits.size();
    if (2 * limit < hits.size()) keep_best_scores(hits, limit);
    std::ranges::sort(hits, std::greater(), &Hit::score);
    prefetch_ids(index, hits);
    for (size_t first = 0, end = 0; first < limit; first = end) {
        while (end < hits.size() && hits[end].score == hits[first].score) ++end;
        if (end - first == 1) continue;
        break_tie(std::span(hits).subspan(first, end - first), std::min(end, limit) - first,
                  [&](RowRef row) { return index.id(row); });
    }
    hits.resize(limit);
    return hits;
}

void BestHits::note_score(int64_t score) {
    if (best_scores_.empty()) {
        best_scores_.reserve(std::min(limit_, least_to_prune));
        hits_.reserve(least_to_prune / 4);
    }
    if (best_scores_.size() == limit_) {
        std::ranges::pop_heap(best_scores_, std::greater());
        best_scores_.pop_back();
    }
    best_scores_.push_back(score);
    std::ranges::push_heap(best_scores_, std::greater());
    if (best_scores_.size() < limit_) return;
    if (std::exchange(least_score_, best_scores_.front()) != best_scores_.front()) last_id_.reset();
}

void BestHits::drop_outscored() {
    if (least_score_ > 0) std::erase_if(hits_, [&](const Hit& hit) { return hit.score < least_score_; });
}

void BestHits::prune() {
    drop_outscored();
    if (hits_.size() < std::max(limit_ + limit_ / 2, least_to_prune / 2)) return;
    // Fewer than `limit_` hits score more than the least, or it would have risen.
    const auto is_above_least = [&](const Hit& hit) { return hit.score > least_score_; };
    const std::span<Hit> tied(std::partition(hits_.begin(), hits_.end(), is_above_least), hits_.end());
    last_id_ = break_tie(tied, limit_ - (hits_.size() - tied.size()),
                         [&](RowRef row) { return catalog_.id(row.row); });
    hits_.resize(limit_);
}

}  // namespace windrow::search
