#include "review/undated.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/quantity.h"
#include "review/selection.h"

namespace windrow::review {
namespace {

using search::Query;
using Role = Criterion::Role;

/// Rewrites queries so that their date filters let undated families pass.
class DateWaiver {
  public:
    explicit DateWaiver(const Schema& schema) : schema_(schema) {}

    /// `is_wanted` is false under a NOT, which lets what is undated pass anyway.
    Query waive(Query query, bool is_wanted = true) {
        if (std::optional<Query> undated = is_wanted ? undated_for(query) : std::nullopt) {
            undated_.operands.push_back(*undated);
            return {search::AnyOf{{std::move(query), std::move(*undated)}}};
        }
        if (is_family_date(query)) {
            if (is_wanted || !asks_for_none(query)) return query;
            undated_.operands.push_back(std::move(query));
            return {search::Not{{{search::Everything()}}}};
        }
        const bool negates = std::holds_alternative<search::Not>(query.node);
        std::visit(
            [&](auto& node) {
                if constexpr (requires { node.operands; }) {
                    for (Query& operand : node.operands)
                        operand = waive(std::move(operand), is_wanted != negates);
                }
            },
            query.node);
        return query;
    }

    /// Matches the members of the families for which any filter so far is waived.
    const search::AnyOf& undated() const { return undated_; }

  private:
    static bool is_family_date(const Query& query) {
        const auto* family = std::get_if<search::Family>(&query.node);
        return family != nullptr && family->by_head;
    }

    static bool asks_for_none(const Query& family_date) {
        return std::holds_alternative<search::Not>(search::operands_of(family_date)[0].node);
    }

    /// For a date filter, a query for the families that it cannot judge.
    std::optional<Query> undated_for(const Query& query) const {
        if (is_family_date(query)) {
            if (asks_for_none(query)) return std::nullopt;
            return search::parse_query("familydate:none", schema_);
        }
        if (const auto* range = std::get_if<search::Range>(&query.node)) {
            if (schema_.info(range->field).indexing != Indexing::date) return std::nullopt;
            const Query dated{search::Range{range->field, -HUGE_VAL, HUGE_VAL}};
            return Query{search::Family{{{search::Not{{dated}}}}, true}};
        }
        // Where any of several dates will do, a family is undated only if it has none of them.
        if (!std::holds_alternative<search::AnyOf>(query.node)) return std::nullopt;
        search::AllOf all;
        for (const Query& operand : search::operands_of(query)) {
            std::optional<Query> undated = undated_for(operand);
            if (!undated) return std::nullopt;
            all.operands.push_back(std::move(*undated));
        }
        return Query{std::move(all)};
    }

    const Schema& schema_;
    search::AnyOf undated_;
};

/// What the criteria hit among `scope`. A term that cannot be run hits nothing.
search::Hits find_hits(Selector& selector, const std::vector<Criterion>& criteria, search::Hits scope) {
    for (const Criterion& criterion : criteria) {
        if (criterion.role != Role::term) scope = selector.match(criterion, scope);
    }
    if (scope.empty() || std::ranges::count(criteria, Role::term, &Criterion::role) == 0) return scope;
    const std::optional<search::Hits> within = std::move(scope);
    search::HitsUnion any;
    for (const Criterion& term : criteria) {
        try {
            if (term.role == Role::term) any.add(selector.match(term, within));
        } catch (const UsageError&) {
            // The term report has named it.
            continue;
        }
    }
    return any.take();
}

}  // namespace

std::optional<uint64_t> count_undated_families(Selector& selector, const Criteria& criteria,
                                               const search::Hits& hits) {
    const index::Index& index = selector.index();
    DateWaiver waiver(index.schema());
    std::vector<Criterion> waived;
    for (Criterion criterion : selector.criteria()) {
        if (criterion.role == Role::withhold) continue;
        criterion.query = waiver.waive(std::move(criterion.query));
        waived.push_back(std::move(criterion));
    }
    if (waiver.undated().operands.empty()) return std::nullopt;

    std::optional<search::Hits> named;
    if (!criteria.ids.path.empty()) named = search::find_ids(index, criteria.ids);
    const search::Hits undated = find_hits(
        selector, waived, selector.match({.role = Role::query, .query = {waiver.undated()}}, named));
    if (undated.empty()) return 0;

    // A family with a real hit, in itself or in a duplicate, is not left out.
    const search::Hits all = search::unite(hits, undated);
    const Selection selection(index, all, criteria.unique);
    std::vector<bool> is_hit(selection.families().size());
    for (size_t place = 0; place < all.size(); ++place) {
        if (search::contains(hits, all[place].item))
            is_hit[selection.kept(selection.families().of_item(place))] = true;
    }
    uint64_t count = 0;
    for (size_t family = 0; family < is_hit.size(); ++family)
        count += uint64_t{!is_hit[family] && selection.fate(family) == Fate::delivered};
    return count;
}

void add_undated_families(JsonWriter& json, std::optional<uint64_t> count) {
    json.key("undated_families");
    count ? json.number(*count) : json.string_or_null("");
}

std::string describe_undated_families(uint64_t count) {
    return fmt::format("The date filter left out {} undated {}.", format_count(count),
                       count == 1 ? "family" : "families");
}

}  // namespace windrow::review
