#include "search/match/ranking.h"

#include <algorithm>
#include <span>
#include <utility>

#include "search/match/prefetch.h"

namespace windrow::search {
namespace {

/// Drops the hits that score less than the one in place `limit`, and returns that score.
int64_t keep_best_scores(Hits& hits, size_t limit) {
    const auto last = hits.begin() + static_cast<ptrdiff_t>(limit) - 1;
    std::ranges::nth_element(hits, last, std::greater(), &Hit::score);
    const int64_t least = last->score;
    hits.erase(std::remove_if(last, hits.end(), [&](const Hit& hit) { return hit.score < least; }),
               hits.end());
    return least;
}

/// Of hits with equal scores, puts the `count` with the lowest ids first, in order. Returns the last one's
/// id.
template <class ReadId>
ItemId break_tie(std::span<Hit> tied, size_t count, ReadId read_id) {
    std::ranges::sort(tied, {}, &Hit::item);
    std::vector<std::pair<ItemId, RowRef>> by_id;
    by_id.reserve(tied.size());
    for (const Hit& hit : tied) by_id.emplace_back(read_id(hit.item), hit.item);
    const auto end = by_id.begin() + static_cast<ptrdiff_t>(count);
    std::nth_element(by_id.begin(), end - 1, by_id.end());
    std::sort(by_id.begin(), end);
    for (size_t at = 0; at < tied.size(); ++at) tied[at].item = by_id[at].second;
    return by_id[count - 1].first;
}

}  // namespace

Hits rank(const index::Index& index, Hits hits, size_t limit) {
    if (limit == 0 || limit > hits.size()) limit = hits.size();
    if (limit < hits.size()) keep_best_scores(hits, limit);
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

void BestHits::prune() {
    const int64_t least = keep_best_scores(hits_, limit_);
    if (std::exchange(least_score_, least) != least) last_id_.reset();
    if (hits_.size() < std::max(limit_ + limit_ / 2, least_to_prune / 2)) return;
    const auto tied = std::ranges::partition(hits_, [&](const Hit& hit) { return hit.score > least; });
    last_id_ = break_tie(tied, limit_ - (hits_.size() - tied.size()),
                         [&](RowRef row) { return catalog_.id(row.row); });
    hits_.resize(limit_);
}

}  // namespace windrow::search
