#pragma once

#include "search/match/hits.h"
#include "search/match/postings.h"
#include "search/syntax/query.h"

// The commonest queries with positions have a shorter way than extents.h: it stops at an item's first match.
namespace windrow::search {

/// Whether it is a phrase of exact words, or one near another.
bool is_plain(const Query& query);

/// Those of the items in which a plain query matches, without scores. None may be in parts.
Hits match_plainly(Postings& postings, const Query& query, const Hits& items);

}  // namespace windrow::search
