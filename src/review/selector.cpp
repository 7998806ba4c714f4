#include "review/selector.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/quantity.h"

namespace windrow::review {
namespace {

using Role = Criterion::Role;

TimeZone zone_named(const std::string& name) {
    return name.empty() ? TimeZone() : TimeZone(name);
}

}  // namespace

search::Hits find_ids(const index::Index& index, const List& list) {
    std::vector<std::pair<ItemId, const ListEntry*>> ids;
    for (const ListEntry& entry : list.entries) {
        const std::optional<ItemId> id = ItemId::parse(entry.text);
        if (!id)
            throw UsageError(fmt::format("{}: `{}` is not an id, which has 32 hex digits",
                                         list.place_of(entry), entry.text));
        ids.emplace_back(*id, &entry);
    }
    // In this order, each block of the table is unpacked once.
    std::ranges::sort(ids);
    search::Hits hits;
    for (const auto& [id, entry] : ids) {
        const std::optional<RowRef> row = index.find(id);
        if (!row)
            throw UsageError(fmt::format("{}: the index has no item {}", list.place_of(*entry), entry->text));
        hits.push_back({*row});
    }
    return search::gather(std::move(hits));
}

Selector::Selector(const index::Index& index, const Criteria& criteria, search::MatchOptions options)
    : index_(index),
      options_{.syntax = criteria.syntax, .zone = zone_named(criteria.timezone)},
      matcher_(index, std::move(options)) {
    if (!criteria.query.empty()) add(Role::query, {}, 0, criteria.query, options_);
    for (const ListEntry& term : criteria.terms.entries)
        add(Role::term, criteria.terms.place_of(term), term.line, term.text, options_);
    for (const std::string& text : criteria.within) add(Role::within, "--within", 0, text, options_);
    for (const ScreenLine& line : criteria.screen)
        add(Role::withhold, line.origin(), line.line, line.text, {line.syntax, zone_named(line.timezone)});
    if (!criteria.ids.path.empty()) scope_ = find_ids(index, criteria.ids);
}

void Selector::add(Role role, std::string place, uint64_t line, const std::string& text,
                   const search::QueryOptions& options) {
    Criterion& criterion = criteria_.emplace_back(Criterion{role, std::move(place), line, text});
    try {
        criterion.query = search::parse_query(text, index_.schema(), options);
    } catch (const UsageError& error) {
        criterion.problem = criterion.locate(error);
        if (role != Role::term) throw UsageError(criterion.problem);
    }
}

void Selector::require_sound_terms() const {
    uint64_t bad = 0;
    for (const Criterion& term : criteria_) {
        if (term.problem.empty()) continue;
        print_diagnostic(term.problem);
        ++bad;
    }
    if (bad > 0)
        throw UsageError(
            fmt::format("{} cannot be read, so the hits would be incomplete", format_count(bad, "term")));
}

search::Hits Selector::match(const Criterion& criterion, const std::optional<search::Hits>& within) {
    if (!criterion.problem.empty()) throw UsageError(criterion.problem);
    // The words of a whole list's wildcards would add up.
    if (criterion.line > 0) postings().forget();
    try {
        return within ? matcher_.match_within(criterion.query, *within) : matcher_.match(criterion.query);
    } catch (const UsageError& error) {
        throw UsageError(criterion.locate(error));
    }
}

const std::optional<search::Hits>& Selector::scope() {
    if (scope_is_known_) return scope_;
    for (const Criterion& criterion : criteria_) {
        if (criterion.role == Role::within) scope_ = match(criterion, scope_);
    }
    scope_is_known_ = true;
    return scope_;
}

search::Hits Selector::hits_of(const Criterion& term) {
    return match(term, scope());
}

search::Hits Selector::hits() {
    std::optional<search::Hits> hits;
    if (std::ranges::count(criteria_, Role::term, &Criterion::role) > 0) {
        search::HitsUnion any;
        for (const Criterion& term : criteria_) {
            if (term.role == Role::term) any.add(hits_of(term));
        }
        hits = any.take();
    }
    const auto query = std::ranges::find(criteria_, Role::query, &Criterion::role);
    if (query != criteria_.end())
        return hits ? search::intersect(*hits, match(*query, hits)) : hits_of(*query);
    return hits ? std::move(*hits) : hits_of({Role::query});
}

std::vector<search::Hits> Selector::screen_matches() {
    std::vector<search::Hits> matches;
    for (const Criterion& criterion : criteria_) {
        if (criterion.role == Role::withhold) matches.push_back(match(criterion, std::nullopt));
    }
    return matches;
}

search::Query Selector::shown_query() const {
    search::AnyOf shown;
    for (const Criterion& criterion : criteria_) {
        if (criterion.role == Role::query || criterion.role == Role::term)
            shown.operands.push_back(criterion.query);
    }
    return {std::move(shown)};
}

}  // namespace windrow::review
