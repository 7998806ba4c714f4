#include "review/selector.h"

#include <fmt/core.h>

#include <utility>

#include "base/quantity.h"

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
            .options = {criteria.syntax, zone_named(criteria.timezone)},
            .unique = criteria.unique};
}

}  // namespace

Selector::Selector(const index::Index& index, const Criteria& criteria, const search::MatchOptions& options)
    : Searcher(index, request_for(criteria), options) {
    for (const ScreenLine& line : criteria.screen)
        add(Role::withhold, line.origin(), line.line, line.text, {line.syntax, zone_named(line.timezone)});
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
