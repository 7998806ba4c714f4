#include "search/match/matcher.h"

#include <algorithm>
#include <optional>
#include <tuple>

#include "base/serial.h"
#include "search/addresses/records.h"
#include "search/match/extents.h"
#include "search/match/senders.h"
#include "search/relations/families.h"
#include "search/syntax/clause.h"

namespace windrow::search {
namespace {

std::vector<const Query*> pointers_to(std::span<const Query> queries) {
    std::vector<const Query*> pointers;
    for (const Query& query : queries) pointers.push_back(&query);
    return pointers;
}

/// Matches each of `operands` only within the hits of those before.
template <class Operands, class Match>
Hits narrow(const Operands& operands, const Hits* within, Match match) {
    std::optional<Hits> hits;
    for (const auto* operand : operands) {
        hits = hits ? intersect(*hits, match(*operand, &*hits)) : match(*operand, within);
        if (hits->empty()) break;
    }
    return std::move(hits).value();
}

}  // namespace

Hits Matcher::match_within(const Query& query, const Hits& items) {
    return items.size() < estimate(query) ? match(query, &items) : among(match(query, nullptr), items);
}

Hits Matcher::match(const Query& query, const Hits* within) {
    Hits hits = match_in_fields(query, within);
    const std::optional<Query> moved = in_headers(query);
    if (!moved) return hits;
    return unite(hits,
                 keep_sender_matches(postings_, *moved, subtract(match_in_fields(*moved, within), hits)));
}

Hits Matcher::match_in_fields(const Query& query, const Hits* within) {
    postings_.options().check();
    const auto* phrase = std::get_if<Phrase>(&query.node);
    if ((phrase != nullptr && phrase->words.size() > 1) || std::holds_alternative<Near>(query.node)) {
        return keep_positional_matches(postings_, query, candidates(query, within));
    }
    const auto restrict = [&](Hits hits) {
        return within == nullptr ? std::move(hits) : among(std::move(hits), *within);
    };
    return std::visit(Overloaded{
                          [&](const Everything&) { return everything(within); },
                          [&](const Range& range) { return restrict(postings_.hits(range)); },
                          [&](const Addresses& wanted) { return restrict(addresses(wanted)); },
                          [&](const Lookup& lookup) { return restrict(look_up(lookup)); },
                          [&](const Family& family) { return restrict(families(family)); },
                          [&](const AllOf& all) { return all_of(pointers_to(all.operands), within, true); },
                          [&](const Not& negation) {
                              return subtract(everything(within), match(negation.operands[0], within));
                          },
                          [&](const AnyOf& any) { return any_of(any.operands, within, true); },
                          [&](const auto&) { return candidates(query, within); },
                      },
                      query.node);
}

Hits Matcher::candidates(const Query& query, const Hits* within) {
    if (const auto* phrase = std::get_if<Phrase>(&query.node)) return phrase_candidates(*phrase, within);
    if (const auto* near = std::get_if<Near>(&query.node)) {
        return all_of(pointers_to(std::span(near->operands).first(near->negated ? 1 : 2)), within, false);
    }
    return any_of(std::get<AnyOf>(query.node).operands, within, false);
}

Hits Matcher::any_of(const std::vector<Query>& operands, const Hits* within, bool check_positions) {
    HitsUnion all;
    for (const Query& operand : operands)
        all.add(check_positions ? match(operand, within) : candidates(operand, within));
    return all.take();
}

Hits Matcher::all_of(std::vector<const Query*> operands, const Hits* within, bool check_positions) {
    std::ranges::sort(operands, {}, [&](const Query* operand) { return estimate(*operand); });
    return narrow(operands, within, [&](const Query& operand, const Hits* so_far) {
        return check_positions ? match(operand, so_far) : candidates(operand, so_far);
    });
}

Hits Matcher::phrase_candidates(const Phrase& phrase, const Hits* within) {
    std::vector<const Word*> words;
    words.reserve(phrase.words.size());
    for (const Word& word : phrase.words) {
        if (word.match != Word::Match::any) words.push_back(&word);
    }
    std::ranges::sort(words, {}, [&](const Word* word) { return postings_.frequency(*word, phrase.fields); });
    return narrow(words, within, [&](const Word& word, const Hits* so_far) {
        return postings_.hits(postings_.terms(word, phrase.fields), so_far);
    });
}

Hits Matcher::everything(const Hits* within) const {
    Hits hits;
    if (within == nullptr) {
        index_.for_each_item([&](RowRef item) { hits.push_back({item}); });
    } else {
        for (const Hit& hit : *within) hits.push_back({hit.item});
    }
    return hits;
}

Hits Matcher::addresses(const Addresses& wanted) const {
    require_addresses(index_);
    Hits hits;
    size_t gathered = 1024;
    uint16_t steps = 0;
    const bool wants_senders = wanted.fields == correspondent_fields();
    std::vector<std::pair<RowRef, uint64_t>> header_places;
    for (const KeyRange& range : wanted.pattern) {
        index_.for_each_entry(range, [&](const std::string&, RowRef row, const index::Posting& posting) {
            if (steps++ == 0) postings_.options().check();
            if (wanted.fields.empty() ||
                std::ranges::count(wanted.fields, unpack<analysis::AddressPlace>(posting.payload).field) >
                    0) {
                hits.push_back({index_.item_at(row)});
            } else if (const auto place = unpack<analysis::AddressPlace>(posting.payload);
                       wants_senders && place.field == Field::header) {
                header_places.emplace_back(row, place.offset);
            }
            // So that a domain in a dump takes memory for its items, not for its lines.
            if (hits.size() > 4 * gathered)
                gathered = std::max(gathered, (hits = gather(std::move(hits))).size());
        });
    }
    hits = gather(std::move(hits));
    if (header_places.empty()) return hits;

    std::ranges::sort(header_places);
    Hits senders;
    for (const auto& [row, offset] : header_places) {
        if (steps++ == 0) postings_.options().check();
        const RowRef item = index_.item_at(row);
        if (!contains(hits, item) && is_in_sender(index_, row, offset)) senders.push_back({item});
    }
    return unite(hits, gather(std::move(senders)));
}

Hits Matcher::look_up(const Lookup& lookup) const {
    std::vector<index::RowSet> found(index_.segment_count());
    Hits hits;
    uint16_t steps = 0;
    lookup.find(index_, [&](RowRef row) {
        if (steps++ == 0) postings_.options().check();
        if (found[row.segment].contains(row.row)) return;
        found[row.segment].insert(row.row);
        hits.push_back({index_.item_at(row)});
    });
    return gather(std::move(hits));
}

Hits Matcher::families(const Family& family) {
    Hits hits = match(family.operands[0], nullptr);
    if (family.by_head) {
        std::erase_if(hits, [&](const Hit& hit) { return index_.family(hit.item) != index_.id(hit.item); });
    }
    const Families families(index_, hits, postings_.options().check);
    for (size_t number = 0; number < families.size(); ++number) {
        for (const RowRef member : families.members(number)) hits.push_back({member});
    }
    return gather(std::move(hits));
}

uint64_t Matcher::estimate(const Query& query) {
    uint64_t least = index_.live_rows();
    if (const auto* phrase = std::get_if<Phrase>(&query.node)) {
        for (const Word& word : phrase->words) {
            if (word.match != Word::Match::any)
                least = std::min(least, postings_.frequency(word, phrase->fields));
        }
    } else if (const auto* near = std::get_if<Near>(&query.node)) {
        least = estimate(near->operands[0]);
    } else if (const auto* all = std::get_if<AllOf>(&query.node)) {
        for (const Query& operand : all->operands) least = std::min(least, estimate(operand));
    } else if (const auto* any = std::get_if<AnyOf>(&query.node)) {
        least = 0;
        for (const Query& operand : any->operands) least += estimate(operand);
    } else if (std::holds_alternative<Not>(query.node)) {
        least = uint64_t{UINT32_MAX} * index_.segment_count();
    }
    return least;
}

Hits rank(const index::Index& index, Hits hits, size_t limit) {
    if (limit > 0 && limit < hits.size()) {
        // Only those that score as well as the last one shown need their ids read.
        Hits by_score = hits;
        std::ranges::nth_element(by_score, by_score.begin() + static_cast<ptrdiff_t>(limit) - 1,
                                 std::greater(), &Hit::score);
        std::erase_if(hits, [&](const Hit& hit) { return hit.score < by_score[limit - 1].score; });
    }
    std::vector<std::tuple<int64_t, ItemId, RowRef>> order;
    order.reserve(hits.size());
    for (const Hit& hit : hits) order.emplace_back(-hit.score, index.id(hit.item), hit.item);
    std::ranges::sort(order);

    hits.resize(limit == 0 ? order.size() : std::min(limit, order.size()));
    for (size_t at = 0; at < hits.size(); ++at)
        hits[at] = {std::get<RowRef>(order[at]), -std::get<int64_t>(order[at])};
    return hits;
}

}  // namespace windrow::search
