#pragma once

#include <cstdint>

#include "search/match/hits.h"
#include "search/match/plan.h"
#include "search/match/postings.h"
#include "search/match/ranking.h"
#include "search/syntax/query.h"

namespace windrow::search {

/// Finds the items that match a query, exactly. Xapian's own matcher cannot serve: it knows neither removed
/// rows nor texts in parts, and its proximity takes only single words.
class Matcher {
  public:
    explicit Matcher(const index::Index& index, MatchOptions options = {})
        : index_(index), postings_(index, std::move(options)) {}

    /// The query must outlive the plan.
    Plan plan(const Query& query);

    struct Found {
        uint64_t total = 0;
        /// In no order, and with others among them.
        Hits best;
    };

    /// Counts the hits and keeps the best `limit`, so its memory follows the limit and not the hits.
    Found find(const Plan& plan, uint64_t limit) const;

    Hits match(const Query& query) { return match(plan(query)); }
    /// The hits that are among `items`, whose own scores do not count.
    Hits match_within(const Query& query, const Hits& items);
    Postings& postings() { return postings_; }

  private:
    Hits match(const Plan& plan) const;
    /// As plan, but `participant:` does not look at Sender headers here.
    Plan plan_in_fields(const Query& query);
    Plan plan_phrase(const Query& query, const Phrase& phrase);
    Hits families(const Family& family);

    const index::Index& index_;
    Postings postings_;
};

}  // namespace windrow::search
