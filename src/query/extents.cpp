#include "query/extents.h"

#include <algorithm>
#include <iterator>

#include "base/error.h"

namespace windrow {
namespace {

/// For the items in hand. Only a text that repeats a word without end comes near it.
constexpr size_t most_pairs = 20'000'000;

void put_in_order(Extents& extents) {
    if (!std::ranges::is_sorted(extents)) std::ranges::sort(extents);
    extents.erase(std::unique(extents.begin(), extents.end()), extents.end());
}

Hits items_of(const Extents& extents) {
    Hits items;
    for (const Extent& extent : extents) {
        if (items.empty() || items.back().item != extent.item) items.push_back({extent.item});
    }
    return items;
}

/// Calls `take(a, b)` for each b of `later` that starts 1 to `distance` positions after an a of `earlier`
/// ends. When that returns false, it goes on to the next a.
template <class Take>
void for_each_pair(const Extents& earlier, const Extents& later, uint64_t distance, Take take) {
    auto from = later.begin();
    for (const Extent& a : earlier) {
        while (from != later.end() && *from < Extent{a.item, a.first + 1, 0}) ++from;
        for (auto b = from; b != later.end() && b->item == a.item && b->first <= a.last + distance; ++b) {
            if (b->first > a.last && !take(a, *b)) break;
        }
    }
}

Extents phrase_extents(Postings& postings, const Phrase& phrase, std::span<const Hit> items) {
    Extents found = postings.extents(postings.terms(phrase.words[0], phrase.fields), items);
    for (size_t word = 1; word < phrase.words.size() && !found.empty(); ++word) {
        Extents longer;
        for_each_pair(found,
                      postings.extents(postings.terms(phrase.words[word], phrase.fields), items_of(found)), 1,
                      [&](const Extent& start, const Extent& next) {
                          longer.push_back({start.item, start.first, next.last});
                          return false;
                      });
        found = std::move(longer);
    }
    return found;
}

/// With `any_will_do`, some matches are left out, though never all of an item's.
Extents near_extents(Postings& postings, const Near& near, std::span<const Hit> items, bool any_will_do) {
    const Extents left = find_extents(postings, near.operands[0], items);
    const Extents right = find_extents(postings, near.operands[1], items_of(left));
    Extents found;
    std::vector<bool> has_neighbour(left.size());
    const auto join = [&](const Extent& first, const Extent& second, const Extent& of_left) {
        has_neighbour[&of_left - left.data()] = true;
        if (!any_will_do && found.size() == most_pairs) {
            throw UsageError(
                "a proximity inside another matches in too many ways; give it a narrower window");
        }
        if (!near.negated) found.push_back({first.item, first.first, second.last});
        return near.negated || !any_will_do;
    };
    for_each_pair(left, right, near.distance,
                  [&](const Extent& a, const Extent& b) { return join(a, b, a); });
    if (!near.in_order) {
        for_each_pair(right, left, near.distance,
                      [&](const Extent& a, const Extent& b) { return join(a, b, b); });
    }
    for (size_t at = 0; near.negated && at < left.size(); ++at) {
        if (!has_neighbour[at]) found.push_back(left[at]);
    }
    put_in_order(found);
    return found;
}

}  // namespace

Extents find_extents(Postings& postings, const Query& query, std::span<const Hit> items) {
    if (const auto* phrase = std::get_if<Phrase>(&query.node))
        return phrase_extents(postings, *phrase, items);
    if (const auto* near = std::get_if<Near>(&query.node)) return near_extents(postings, *near, items, false);
    Extents all;
    for (const Query& operand : std::get<AnyOf>(query.node).operands) {
        std::ranges::copy(find_extents(postings, operand, items), std::back_inserter(all));
    }
    put_in_order(all);
    return all;
}

Extents find_some_extents(Postings& postings, const Query& query, std::span<const Hit> items) {
    const auto* near = std::get_if<Near>(&query.node);
    return near == nullptr ? find_extents(postings, query, items)
                           : near_extents(postings, *near, items, true);
}

Hits keep_positional_matches(Postings& postings, const Query& query, const Hits& candidates) {
    // Bounds the positions in memory.
    constexpr size_t items_at_a_time = 2048;
    Hits matches;
    for (size_t first = 0; first < candidates.size(); first += items_at_a_time) {
        const auto items =
            std::span(candidates).subspan(first, std::min(items_at_a_time, candidates.size() - first));
        const Extents found = find_some_extents(postings, query, items);
        std::ranges::copy(items_of(found), std::back_inserter(matches));
    }
    return intersect(candidates, matches);
}

}  // namespace windrow
