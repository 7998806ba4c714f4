#include "query/hits.h"

#include <algorithm>
#include <iterator>

namespace windrow {

Hits gather(Hits hits) {
    if (!std::ranges::is_sorted(hits, {}, &Hit::item)) std::ranges::sort(hits, {}, &Hit::item);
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
    Hits all(a.size() + b.size());
    std::ranges::merge(a, b, all.begin(), {}, &Hit::item, &Hit::item);
    return gather(std::move(all));
}

Hits intersect(const Hits& a, const Hits& b) {
    Hits both;
    auto other = b.begin();
    for (const Hit& hit : a) {
        while (other != b.end() && other->item < hit.item) ++other;
        if (other != b.end() && other->item == hit.item) both.push_back({hit.item, hit.score + other->score});
    }
    return both;
}

Hits subtract(const Hits& a, const Hits& b) {
    Hits rest;
    std::ranges::set_difference(a, b, std::back_inserter(rest), {}, &Hit::item, &Hit::item);
    return rest;
}

}  // namespace windrow
