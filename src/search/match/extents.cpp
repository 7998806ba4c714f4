#include "search/match/extents.h"

#include <algorithm>

#include "search/match/scope.h"

namespace windrow::search {

void collect_clauses(const Query& query, std::vector<const Query*>& clauses) {
    const auto collect_all = [&](const std::vector<Query>& operands) {
        for (const Query& operand : operands) collect_clauses(operand, clauses);
    };
    if (const auto* all = std::get_if<AllOf>(&query.node)) return collect_all(all->operands);
    if (const auto* any = std::get_if<AnyOf>(&query.node)) return collect_all(any->operands);
    if (const auto* family = std::get_if<Family>(&query.node)) return collect_all(family->operands);
    if (has_positions(query)) clauses.push_back(&query);
}

void for_each_first_matches(Postings& postings, const Query& query, const Hits& items,
                            const std::function<void(RowRef, const Extents&)>& take) {
    const Plan plan = plan_places(postings, query);
    const auto search = [&](const Scope& scope, const std::vector<uint32_t>& docs) {
        const std::unique_ptr<PlacedCursor> cursor = scope.open_placed(plan);
        for (const uint32_t doc : docs) {
            if (cursor->seek(doc) == doc && cursor->matches()) take(scope.item(doc), cursor->first_matches());
        }
    };
    std::vector<uint32_t> split;
    for (auto hit = items.begin(); hit != items.end();) {
        const uint32_t segment = hit->item.segment;
        std::vector<uint32_t> rows;
        for (; hit != items.end() && hit->item.segment == segment; ++hit) {
            postings.index().is_in_parts(hit->item)
                ? split.push_back(postings.split_items().number_of(hit->item))
                : rows.push_back(hit->item.row);
        }
        if (rows.empty()) continue;
        search(*scope_of_rows(postings, segment, {rows.front(), rows.back() + 1}, postings.options().check),
               rows);
    }
    std::ranges::sort(split);
    if (!split.empty()) search(*scope_of_split_items(postings), split);
}

Extents find_matches_around(Postings& postings, const Query& query, RowRef row) {
    const Plan plan = plan_places(postings, query);
    const bool is_split = postings.index().is_in_parts(row);
    const uint32_t doc = is_split ? postings.split_items().number_of(row) : row.row;
    const std::unique_ptr<Scope> scope =
        is_split ? scope_of_split_items(postings)
                 : scope_of_rows(postings, row.segment, {doc, doc + 1}, postings.options().check);
    const std::unique_ptr<PlacedCursor> cursor = scope->open_placed(plan);
    return cursor->seek(doc) == doc ? cursor->matches_around(row) : Extents();
}

}  // namespace windrow::search
