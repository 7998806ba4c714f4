#pragma once

#include <functional>

#include "search/match/cursor.h"
#include "search/match/hits.h"
#include "search/match/postings.h"
#include "search/syntax/query.h"

// Where a query that has positions matches. Of the matches that start at one word, some may be left out.
namespace windrow::search {

/// The parts of a query whose matches are worth showing.
void collect_clauses(const Query& query, std::vector<const Query*>& clauses);

/// Calls `take` once for each of the items that has a match. It gets at least those that start in the first
/// part of the text that has any.
void for_each_first_matches(Postings& postings, const Query& query, const Hits& items,
                            const std::function<void(RowRef item, const Extents&)>& take);

/// The matches that start or end in a row, and maybe some in its neighbours.
Extents find_matches_around(Postings& postings, const Query& query, RowRef row);

}  // namespace windrow::search
