#pragma once

#include <cstdint>

#include "search/match/hits.h"
#include "search/match/postings.h"
#include "search/syntax/query.h"

namespace windrow::search {

/// Finds all items that match a query, exactly. Xapian's own matcher cannot serve: it knows neither removed
/// rows nor texts in parts, and its proximity takes only single words.
class Matcher {
  public:
    explicit Matcher(const index::Index& index, MatchOptions options = {})
        : index_(index), postings_(index, std::move(options)) {}

    Hits match(const Query& query) { return match(query, nullptr); }
    /// The hits that are among `items`, whose own scores do not count.
    Hits match_within(const Query& query, const Hits& items);
    Postings& postings() { return postings_; }

  private:
    /// `within` is null for all items. Its scores are not passed on.
    Hits match(const Query& query, const Hits* within);
    /// As match, but `participant:` does not look at Sender headers here.
    Hits match_in_fields(const Query& query, const Hits* within);
    /// As match, but where words lie is not checked.
    Hits candidates(const Query& query, const Hits* within);
    Hits all_of(std::vector<const Query*> operands, const Hits* within, bool check_positions);
    Hits any_of(const std::vector<Query>& operands, const Hits* within, bool check_positions);
    Hits phrase_candidates(const Phrase& phrase, const Hits* within);
    Hits everything(const Hits* within) const;
    Hits addresses(const Addresses& wanted) const;
    Hits look_up(const Lookup& lookup) const;
    Hits families(const Family& family);

    /// About how many items match, to put the most selective operand first.
    uint64_t estimate(const Query& query);

    const index::Index& index_;
    Postings postings_;
};

/// The best `limit` hits, or all for 0: by falling score, and then by id.
Hits rank(const index::Index& index, Hits hits, size_t limit);

}  // namespace windrow::search
