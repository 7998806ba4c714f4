#include "review/selector.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/quantity.h"
#include "search/warnings.h"

namespace windrow::review {
namespace {

using Role = Criterion::Role;

TimeZone zone_named(const std::string& name) {
    return name.empty() ? TimeZone() : TimeZone(name);
}

search::Request request_for(const Criteria& criteria) {
    return {.query = criteria.query.empty() ? std::nullopt : std::optional(criteria.query),
            .terms = criteria.terms,
            .ids = criteria.ids,
            .within = criteria.within,
            .options = {criteria.syntax, zone_named(criteria.timezone), criteria.stemmer},
            .unique = criteria.unique};
}

bool asks_for_inclusive(const search::Query& query) {
    const auto* lookup = std::get_if<search::Lookup>(&query.node);
    return (lookup != nullptr && lookup->field == "inclusive") ||
           std::ranges::any_of(search::operands_of(query), asks_for_inclusive);
}

}  // namespace

Selector::Selector(const index::Index& index, const Criteria& criteria, const search::MatchOptions& options)
    : Searcher(index, request_for(criteria), options) {
    options_read_with_.assign(Searcher::criteria().size(), Searcher::options());
    for (const ScreenLine& line : criteria.screen) {
        options_read_with_.push_back({line.syntax, zone_named(line.timezone), line.stemmer});
        add(Role::withhold, line.origin(), line.line, line.text, options_read_with_.back());
    }
}

void Selector::warn() const {
    search::QueryChecker checker(index());
    for (size_t at = 0; at < criteria().size(); ++at) {
        for (const std::string& warning : checker.warnings(criteria()[at], options_read_with_[at]))
            print_diagnostic(warning);
    }
}

void Selector::warn_of_inclusive_queries() const {
    if (std::ranges::any_of(criteria(), asks_for_inclusive, &Criterion::query))
        print_diagnostic(
            "inclusive: compares all messages of the index, so the one that holds another may be withheld or "
            "not "
            "hit; --inclusive-only compares only those that go out");
}

void Selector::require_sound_terms() const {
    uint64_t bad = 0;
    for (const Criterion& term : criteria()) {
        if (term.problem.empty()) continue;
        print_diagnostic(term.problem);
        ++bad;
    }
    if (bad > 0)
        throw UsageError(
            fmt::format("{} cannot be read, so the hits would be incomplete", format_count(bad, "term")));
}

std::vector<search::Hits> Selector::screen_matches() {
    std::vector<search::Hits> matches;
    for (const Criterion& criterion : criteria()) {
        if (criterion.role == Role::withhold) matches.push_back(match(criterion, std::nullopt));
    }
    return matches;
}

}  // namespace windrow::review
