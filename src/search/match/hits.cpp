#include "search/match/hits.h"

#include <algorithm>
#include <iterator>

namespace windrow::search {
namespace {

/// Sorts as the row does, in one comparison.
constexpr auto order_of = [](const Hit& hit) { return uint64_t{hit.item.segment} << 32 | hit.item.row; };

}  // namespace

Hits gather(Hits hits) {
    if (!std::ranges::is_sorted(hits, {}, order_of)) std::ranges::sort(hits, {}, order_of);
    size_t kept = 0;
    for (const Hit& hit : hits) {
        if (kept > 0 && hits[kept - 1].item == hit.item) {
            hits[kept - 1].score += hit.score;
        } else {
            hits[kept++] = hit;
        }
    }
    hits.resize(kept);
    return hits;
}

Hits unite(const Hits& a, const Hits& b) {
    Hits all;
    all.reserve(a.size() + b.size());
    auto other = b.begin();
    for (Hit hit : a) {
        for (; other != b.end() && order_of(*other) < order_of(hit); ++other) all.push_back(*other);
        if (other != b.end() && order_of(*other) == order_of(hit)) hit.score += other++->score;
        all.push_back(hit);
    }
    all.insert(all.end(), other, b.end());
    return all;
}

Hits intersect(const Hits& a, const Hits& b) {
    Hits both;
    both.reserve(std::min(a.size(), b.size()));
    auto other = b.begin();
    for (const Hit& hit : a) {
        while (other != b.end() && order_of(*other) < order_of(hit)) ++other;
        if (other != b.end() && other->item == hit.item) both.push_back({hit.item, hit.score + other->score});
    }
    return both;
}

Hits subtract(const Hits& a, const Hits& b) {
    Hits rest;
    std::ranges::set_difference(a, b, std::back_inserter(rest), {}, &Hit::item, &Hit::item);
    return rest;
}

bool contains(const Hits& hits, RowRef item) {
    return std::ranges::binary_search(hits, item, {}, &Hit::item);
}

Hits among(Hits hits, const Hits& items) {
    std::erase_if(hits, [&](const Hit& hit) { return !contains(items, hit.item); });
    return hits;
}

void HitsUnion::add(Hits hits) {
    if (hits.empty()) return;
    for (; !sets_.empty() && sets_.back().size() <= 2 * hits.size(); sets_.pop_back())
        hits = unite(sets_.back(), hits);
    sets_.push_back(std::move(hits));
}

Hits HitsUnion::take() {
    Hits all;
    for (; !sets_.empty(); sets_.pop_back())
        all = all.empty() ? std::move(sets_.back()) : unite(sets_.back(), all);
    return all;
}

}  // namespace windrow::search
