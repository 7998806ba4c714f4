#include "query/matcher.h"

#include <algorithm>
#include <optional>
#include <set>

#include "base/serial.h"
#include "query/extents.h"

namespace windrow {
namespace {

template <class... Cases>
struct Overloaded : Cases... {
    using Cases::operator()...;
};

template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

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

Hits Matcher::match(const Query& query, const Hits* within) {
    const auto* phrase = std::get_if<Phrase>(&query.node);
    if ((phrase != nullptr && phrase->words.size() > 1) || std::holds_alternative<Near>(query.node)) {
        return keep_positional_matches(postings_, query, candidates(query, within));
    }
    const auto restrict = [&](const Hits& hits) {
        return within == nullptr ? hits : intersect(hits, everything(within));
    };
    return std::visit(Overloaded{
                          [&](const Everything&) { return everything(within); },
                          [&](const Range& range) { return restrict(postings_.hits(range)); },
                          [&](const Addresses& wanted) { return restrict(addresses(wanted)); },
                          [&](const Family& family) { return restrict(families(family)); },
                          [&](const AllOf& all) { return all_of(pointers_to(all.operands), within, true); },
                          [&](const Not& negation) {
                              return subtract(everything(within), match(negation.operands[0], within));
                          },
                          [&](const AnyOf& any) {
                              Hits hits;
                              for (const Query& operand : any.operands)
                                  hits = unite(hits, match(operand, within));
                              return hits;
                          },
                          [&](const auto&) { return candidates(query, within); },
                      },
                      query.node);
}

Hits Matcher::candidates(const Query& query, const Hits* within) {
    if (const auto* phrase = std::get_if<Phrase>(&query.node)) return phrase_candidates(*phrase, within);
    if (const auto* near = std::get_if<Near>(&query.node)) {
        return all_of(pointers_to(std::span(near->operands).first(near->negated ? 1 : 2)), within, false);
    }
    Hits hits;
    for (const Query& operand : std::get<AnyOf>(query.node).operands)
        hits = unite(hits, candidates(operand, within));
    return hits;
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
    for (const Word& word : phrase.words) words.push_back(&word);
    std::ranges::sort(words, {}, [&](const Word* word) { return frequency(*word, phrase.fields); });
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
    Hits hits;
    for (const KeyRange& range : wanted.pattern) {
        index_.for_each_entry(range, [&](const std::string&, RowRef row, const Posting& posting) {
            if (wanted.fields.empty() ||
                std::ranges::count(wanted.fields, unpack<AddressPlace>(posting.payload).field) > 0) {
                hits.push_back({index_.item_at(row)});
            }
        });
    }
    return gather(std::move(hits));
}

Hits Matcher::families(const Family& family) {
    Hits hits;
    std::set<ItemId> heads;
    for (const Hit& hit : match(family.operands[0], nullptr)) {
        const Item item = index_.item(hit.item);
        if (family.by_head && item.family != item.id) continue;
        hits.push_back(hit);
        heads.insert(item.family);
    }
    for (const ItemId& head : heads) {
        hits.push_back({index_.require(head)});
        index_.for_each_entry(
            KeyRange::exactly(make_key(Space::family, head.bytes())),
            [&](const std::string&, RowRef member, const Posting&) { hits.push_back({member}); });
    }
    return gather(std::move(hits));
}

uint64_t Matcher::frequency(const Word& word, const std::vector<Field>& fields) {
    uint64_t sum = 0;
    for (const Postings::Term& term : postings_.terms(word, fields)) sum += term.frequency;
    return sum;
}

uint64_t Matcher::estimate(const Query& query) {
    uint64_t least = index_.live_rows();
    if (const auto* phrase = std::get_if<Phrase>(&query.node)) {
        for (const Word& word : phrase->words) least = std::min(least, frequency(word, phrase->fields));
    } else if (const auto* near = std::get_if<Near>(&query.node)) {
        least = estimate(near->operands[0]);
    } else if (const auto* any = std::get_if<AnyOf>(&query.node)) {
        least = 0;
        for (const Query& operand : any->operands) least += estimate(operand);
    } else if (std::holds_alternative<Not>(query.node)) {
        least = UINT32_MAX * index_.segments().size();
    }
    return least;
}

Hits rank(const Index& index, Hits hits, size_t limit) {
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

}  // namespace windrow
