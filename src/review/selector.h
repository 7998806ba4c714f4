#pragma once

#include <vector>

#include "review/criteria.h"
#include "search/searcher.h"

namespace windrow::review {

using search::Criterion;

/// A Searcher for a command's criteria, which may also have a privilege screen.
class Selector : public search::Searcher {
  public:
    Selector(const index::Index& index, const Criteria& criteria, const search::MatchOptions& options = {});

    /// Throws, after naming each on standard error, if any terms are bad.
    void require_sound_terms() const;
    /// Names on standard error each word that loses its signs, and each custodian who does not exist.
    void warn() const;
    /// For a delivery: warns if `inclusive:` chooses the hits, as it may rest on messages that do not go out.
    void warn_of_inclusive_queries() const;
    using Searcher::match;
    /// For each line of the screen, the items that it matches, whatever the scope.
    std::vector<search::Hits> screen_matches();

  private:
    /// With which each criterion was read.
    std::vector<search::QueryOptions> options_read_with_;
};

}  // namespace windrow::review
