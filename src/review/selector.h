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
    /// For each line of the screen, the items that it matches, whatever the scope.
    std::vector<search::Hits> screen_matches();
};

}  // namespace windrow::review
