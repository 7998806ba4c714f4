#include "search/match/extents.h"

#include <algorithm>
#include <iterator>

#include "base/error.h"
#include "search/match/plain_match.h"

namespace windrow::search {
namespace {

/// For one row. Only a text that repeats a word without end comes near it.
constexpr size_t most_pairs = 20'000'000;

/// The rows in hand have too many positions to be matched together.
struct Overflow : std::exception {};

void put_in_order(Extents& extents) {
    if (!std::ranges::is_sorted(extents)) std::ranges::stable_sort(extents);
    extents.erase(std::unique(extents.begin(), extents.end()), extents.end());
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

/// How far from its first word the words that decide a match can lie.
uint64_t reach_of(const Query& query) {
    if (const auto* phrase = std::get_if<Phrase>(&query.node)) return phrase->words.size() - 1;
    if (const auto* near = std::get_if<Near>(&query.node))
        return reach_of(near->operands[0]) + near->distance + reach_of(near->operands[1]);
    uint64_t reach = 0;
    for (const Query& operand : operands_of(query)) reach = std::max(reach, reach_of(operand));
    return reach;
}

/// Matches a query in sorted rows, as if their items had no others.
class Finder {
  public:
    using Rows = std::vector<RowRef>;

    /// If `may_overflow`, it throws Overflow rather than hold too many positions.
    Finder(Postings& postings, bool may_overflow)
        : postings_(postings), most_(may_overflow ? postings.options().most_positions : SIZE_MAX) {}

    /// With `any_will_do`, only one match need be given of those that start at a word.
    Extents find(const Query& query, const Rows& rows, bool any_will_do = false) {
        if (rows.empty()) return {};
        if (const auto* phrase = std::get_if<Phrase>(&query.node)) return find_phrase(*phrase, rows);
        if (const auto* near = std::get_if<Near>(&query.node)) return find_near(*near, rows, any_will_do);
        Extents all;
        for (const Query& operand : operands_of(query)) {
            std::ranges::copy(find(operand, rows, any_will_do), std::back_inserter(all));
            if (all.size() > most_) throw Overflow();
        }
        put_in_order(all);
        return all;
    }

  private:
    Extents find_word(const Word& word, const std::vector<Field>& fields, const Rows& rows) {
        std::optional<Extents> found = postings_.extents(postings_.terms(word, fields), rows, most_);
        if (!found) throw Overflow();
        return std::move(*found);
    }

    /// The rows of those items that have any of the extents.
    Rows narrow(Rows rows, const Extents& extents) const {
        std::erase_if(rows, [&](RowRef row) {
            return !std::ranges::binary_search(extents, postings_.index().item_at(row), {}, &Extent::item);
        });
        return rows;
    }

    /// The rarest word proposes the places, and each other strikes some out.
    Extents find_phrase(const Phrase& phrase, Rows rows) {
        std::vector<std::pair<uint64_t, size_t>> order;
        for (size_t at = 0; at < phrase.words.size(); ++at) {
            if (phrase.words[at].match != Word::Match::any)
                order.emplace_back(postings_.frequency(phrase.words[at], phrase.fields), at);
        }
        std::ranges::sort(order);

        const size_t rarest = order[0].second;
        Extents found = find_word(phrase.words[rarest], phrase.fields, rows);
        if (phrase.words.size() == 1) return found;
        std::erase_if(found, [&](const Extent& word) { return word.first <= rarest; });
        for (Extent& extent : found) {
            extent.first -= rarest;
            extent.last = extent.first + phrase.words.size() - 1;
        }
        for (size_t step = 1; step < order.size() && !found.empty(); ++step) {
            const size_t at = order[step].second;
            rows = narrow(std::move(rows), found);
            const Extents places = find_word(phrase.words[at], phrase.fields, rows);
            auto place = places.begin();
            std::erase_if(found, [&](const Extent& extent) {
                const Extent wanted{extent.item, extent.first + at, extent.first + at};
                while (place != places.end() && *place < wanted) ++place;
                return place == places.end() || *place != wanted;
            });
        }
        return found;
    }

    Extents find_near(const Near& near, const Rows& rows, bool any_will_do) {
        const Extents left = find(near.operands[0], rows);
        const Extents right = find(near.operands[1], narrow(rows, left));
        Extents found;
        std::vector<bool> has_neighbour(left.size());
        uint16_t steps = 0;
        const auto join = [&](const Extent& first, const Extent& second, const Extent& of_left) {
            if (++steps == 0) postings_.options().check();
            has_neighbour[&of_left - left.data()] = true;
            if (found.size() == most_) throw Overflow();
            if (!any_will_do && found.size() == most_pairs)
                throw UsageError(
                    "a proximity inside another matches in too many ways; give it a narrower window");
            if (!near.negated) found.push_back({first.item, first.first, second.last});
            return near.negated || !any_will_do;
        };
        for_each_pair(left, right, near.distance,
                      [&](const Extent& a, const Extent& b) { return join(a, b, a); });
        if (!near.in_order)
            for_each_pair(right, left, near.distance,
                          [&](const Extent& a, const Extent& b) { return join(a, b, b); });
        for (size_t at = 0; near.negated && at < left.size(); ++at) {
            if (!has_neighbour[at]) found.push_back(left[at]);
        }
        put_in_order(found);
        return found;
    }

    Postings& postings_;
    size_t most_;
};

/// The items' rows, each item's in the order of its text.
std::vector<index::TextPart> list_parts(const index::Index& index, std::span<const Hit> items) {
    std::vector<index::TextPart> parts;
    parts.reserve(items.size());
    for (const Hit& hit : items) {
        if (index.part_at(hit.item) == nullptr) {
            parts.push_back({hit.item, hit.item});
        } else {
            for (const RowRef row : index.rows_of(hit.item)) parts.push_back(*index.part_at(row));
        }
    }
    return parts;
}

/// The matches that start in the parts from `begin` to `end`, or up to `lead` positions before them.
/// A match may cross a cut, so the parts within its reach are read too.
Extents find_in_parts(Postings& postings, const Query& query, const std::vector<index::TextPart>& parts,
                      size_t begin, size_t end, uint64_t lead = 0) {
    const uint64_t reach = reach_of(query);
    const index::TextPart& first = parts[begin];
    const bool is_cut = end < parts.size() && parts[end].item == parts[end - 1].item;
    size_t from = begin;
    size_t to = end;
    while (from > 0 && parts[from - 1].item == first.item &&
           parts[from].position_base + reach + lead > first.position_base)
        --from;
    while (is_cut && to < parts.size() && parts[to].item == parts[end].item &&
           parts[to].position_base < parts[end].position_base + reach)
        ++to;

    Finder::Rows rows;
    for (size_t at = from; at < to; ++at) rows.push_back(parts[at].row);
    std::ranges::sort(rows);
    Extents found = Finder(postings, end - begin > 1).find(query, rows, true);
    std::erase_if(found, [&](const Extent& extent) {
        return (extent.item == first.item && extent.first + lead <= first.position_base) ||
               (is_cut && extent.item == parts[end].item && extent.first > parts[end].position_base);
    });
    return found;
}

}  // namespace

void for_each_first_matches(Postings& postings, const Query& query, const Hits& items,
                            const std::function<void(std::span<const Extent>)>& take) {
    const std::vector<index::TextPart> parts = list_parts(postings.index(), items);
    size_t at_a_time = 1024;
    for (size_t begin = 0; begin < parts.size();) {
        size_t end = std::min(begin + at_a_time, parts.size());
        Extents found;
        try {
            found = find_in_parts(postings, query, parts, begin, end);
        } catch (const Overflow&) {
            at_a_time = std::max<size_t>((end - begin) / 4, 1);
            continue;
        }
        for (auto first = found.begin(); first != found.end();) {
            const auto last = std::ranges::upper_bound(first, found.end(), first->item, {}, &Extent::item);
            take({first, last});
            first = last;
        }
        while (!found.empty() && end < parts.size() && parts[end].item == found.back().item) ++end;
        begin = end;
        at_a_time += at_a_time / 8 + 1;
    }
}

Extents find_matches_around(Postings& postings, const Query& query, RowRef row) {
    const Hits item = {{postings.index().item_at(row)}};
    const std::vector<index::TextPart> parts = list_parts(postings.index(), item);
    const size_t at = std::ranges::find(parts, row, &index::TextPart::row) - parts.begin();
    return find_in_parts(postings, query, parts, at, at + 1, reach_of(query));
}

Hits keep_positional_matches(Postings& postings, const Query& query, const Hits& candidates) {
    Hits plain;
    Hits others;
    const bool may_be_plain = is_plain(query);
    for (const Hit& hit : candidates)
        (may_be_plain && postings.part_at(hit.item) == nullptr ? plain : others).push_back(hit);
    Hits matches;
    for_each_first_matches(postings, query, others,
                           [&](std::span<const Extent> extents) { matches.push_back({extents[0].item}); });
    return intersect(candidates,
                     plain.empty() ? matches : unite(matches, match_plainly(postings, query, plain)));
}

}  // namespace windrow::search
