#pragma once

#include <optional>
#include <string>
#include <vector>

#include "review/criteria.h"
#include "search/match/matcher.h"

namespace windrow {

/// One query of the criteria.
struct Criterion {
    enum class Role : uint8_t { query, term, within, withhold };

    Role role;
    /// Such as "--within" or "terms.txt:7". Empty for the query itself.
    std::string place;
    /// In its list; else 0.
    uint64_t line = 0;
    std::string text;
    Query query = {};
    /// Why a term cannot be run, with its place; else empty.
    std::string problem = {};

    std::string locate(const std::exception& error) const {
        return place.empty() ? error.what() : place + ": " + error.what();
    }
};

/// An entry that is not the id of an item in the index is a UsageError.
Hits find_ids(const Index& index, const List& list);

/// Finds the hits of some criteria. A query that cannot be read or run is a UsageError that names it.
class Selector {
  public:
    Selector(const Index& index, const Criteria& criteria, MatchOptions options = {});

    const Index& index() const { return index_; }
    const TimeZone& zone() const { return options_.zone; }
    Postings& postings() { return matcher_.postings(); }
    /// Bad terms are here too. They are an error only once they are run.
    const std::vector<Criterion>& criteria() const { return criteria_; }

    /// Throws, after naming each on standard error, if any terms are bad.
    void require_sound_terms() const;

    /// What the ids and `within` leave. Nothing stands for all items.
    const std::optional<Hits>& scope();
    Hits hits();
    /// The hits if this were the only term.
    Hits hits_of(const Criterion& term);
    /// For each line of the screen, the items that it matches, whatever the scope.
    std::vector<Hits> screen_matches();
    /// What snippets should show.
    Query shown_query() const;

  private:
    void add(Criterion::Role role, std::string place, uint64_t line, const std::string& text,
             const QueryOptions& options);
    Hits match(const Criterion& criterion, const std::optional<Hits>& within);

    const Index& index_;
    QueryOptions options_;
    Matcher matcher_;
    std::vector<Criterion> criteria_;
    std::optional<Hits> scope_;
    bool scope_is_known_ = false;
};

}  // namespace windrow
