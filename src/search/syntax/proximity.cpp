#include "search/syntax/proximity.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace windrow::search {
namespace {

template <class Node>
bool is(const Query& query) {
    return std::holds_alternative<Node>(query.node);
}

/// A word or phrase, or a group of them that OR joins.
bool is_simple(const Query& query) {
    return is<Phrase>(query) || (is<AnyOf>(query) && std::ranges::all_of(operands_of(query), is_simple));
}

/// The operands with positions that AND and OR join in a side of a proximity.
size_t count_parts(const Query& side) {
    if (has_positions(side)) return 1;
    if (!is<AllOf>(side) && !is<AnyOf>(side))
        throw UsageError("both sides must be words, phrases, or groups of them joined by OR or AND");
    size_t parts = 0;
    for (const Query& operand : operands_of(side)) parts += count_parts(operand);
    return parts;
}

/// Puts each part of `group` in the place of one side of `near`.
Query spread(const Query& group, const Near& near, size_t side) {
    if (has_positions(group)) {
        Near one = near;
        one.operands[side] = group;
        return {std::move(one)};
    }
    // A word lacks a and b near it if it lacks either.
    const bool is_denied = near.negated && side == 1;
    if (is_denied && is<AnyOf>(group))
        throw UsageError("an AND within an OR cannot follow NOT w/N; write a NOT w/N for each part");
    std::vector<Query> parts;
    for (const Query& operand : operands_of(group)) parts.push_back(spread(operand, near, side));
    return is<AllOf>(group) && !is_denied ? Query{AllOf{std::move(parts)}} : Query{AnyOf{std::move(parts)}};
}

}  // namespace

Query spread_proximity(Near written) {
    // Each part gets a copy of the other side.
    constexpr size_t most_parts = 100;
    if (std::ranges::all_of(written.operands, has_positions)) return {std::move(written)};
    const size_t parts = std::max(count_parts(written.operands[0]), count_parts(written.operands[1]));
    if (parts > most_parts)
        throw UsageError(fmt::format("AND may join {} words or phrases in a side of this", most_parts));
    const size_t side = has_positions(written.operands[0]) ? 1 : 0;
    if (!is_simple(written.operands[1 - side]))
        throw UsageError(
            "this is ambiguous: if one side has an AND, the other must be a word, a phrase, or a group of "
            "them "
            "joined by OR");
    const Query group = std::exchange(written.operands[side], {});
    return spread(group, written, side);
}

}  // namespace windrow::search
