#pragma once

#include <functional>
#include <span>

#include "search/match/hits.h"
#include "search/match/postings.h"
#include "search/syntax/query.h"

// Where a query that has positions matches. Texts are read a few parts at a time, so memory does not follow
// their size. Of the matches that start at one word, some may be left out.
namespace windrow::search {

/// Calls `take` once for each of the items that has a match, in order. It gets at least those that start in
/// the first part that has any.
void for_each_first_matches(Postings& postings, const Query& query, const Hits& items,
                            const std::function<void(std::span<const Extent>)>& take);

/// The matches that start or end in a row, and maybe some in its neighbours.
Extents find_matches_around(Postings& postings, const Query& query, RowRef row);

/// Those of the candidates in which it matches anywhere.
Hits keep_positional_matches(Postings& postings, const Query& query, const Hits& candidates);

}  // namespace windrow::search
