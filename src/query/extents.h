#pragma once

#include <span>

#include "query/hits.h"
#include "query/postings.h"
#include "query/query.h"

namespace windrow {

/// Every place at which a query that has positions matches in the items.
Extents find_extents(Postings& postings, const Query& query, std::span<const Hit> items);

/// At least one for each item that has any, and far fewer than all where words repeat.
Extents find_some_extents(Postings& postings, const Query& query, std::span<const Hit> items);

/// Those of the candidates in which it matches anywhere.
Hits keep_positional_matches(Postings& postings, const Query& query, const Hits& candidates);

}  // namespace windrow
