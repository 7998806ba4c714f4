#pragma once

#include <optional>
#include <string>
#include <vector>

#include "review/criteria.h"
#include "search/match/matcher.h"

namespace windrow::review {

/// One query of the criteria.
struct Criterion {
    enum class Role : uint8_t { query, term, within, withhold };

    Role role;
    /// Such as "--within" or "terms.txt:7". Empty for the query itself.
    std::string place;
    /// In its list; else 0.
    uint64_t line = 0;
    std::string text;
    search::Query query = {};
    /// Why a term cannot be run, with its place; else empty.
    std::string problem = {};

    std::string locate(const std::exception& error) const {
        return place.empty() ? error.what() : place + ": " + error.what();
    }
};

/// An entry that is not the id of an item in the index is a UsageError.
search::Hits find_ids(const index::Index& index, const List& list);

/// Finds the hits of some criteria. A query that cannot be read or run is a UsageError that names it.
class Selector {
  public:
    Selector(const index::Index& index, const Criteria& criteria, search::MatchOptions options = {});

    const index::Index& index() const { return index_; }
    const TimeZone& zone() const { return options_.zone; }
    search::Postings& postings() { return matcher_.postings(); }
    /// Bad terms are here too. They are an error only once they are run.
    const std::vector<Criterion>& criteria() const { return criteria_; }

    /// Throws, after naming each on standard error, if any terms are bad.
    void require_sound_terms() const;

    /// What the ids and `within` leave. Nothing stands for all items.
    const std::optional<search::Hits>& scope();
    search::Hits hits();
    /// The hits if this were the only term.
    search::Hits hits_of(const Criterion& term);
    /// For each line of the screen, the items that it matches, whatever the scope.
    std::vector<search::Hits> screen_matches();
    /// What snippets should show.
    search::Query shown_query() const;

  private:
    void add(Criterion::Role role, std::string place, uint64_t line, const std::string& text,
             const search::QueryOptions& options);
    search::Hits match(const Criterion& criterion, const std::optional<search::Hits>& within);

    const index::Index& index_;
    search::QueryOptions options_;
    search::Matcher matcher_;
    std::vector<Criterion> criteria_;
    std::optional<search::Hits> scope_;
    bool scope_is_known_ = false;
};

}  // namespace windrow::review
