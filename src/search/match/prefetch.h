#pragma once

#include <span>

#include "search/match/hits.h"
#include "search/match/postings.h"
#include "search/request.h"

// For an index in object storage, these fetch at once what the next step of a search would otherwise ask for
// piece by piece. For a local index they do nothing. No result depends on them.
namespace windrow::search {

/// What every search needs of the segments.
void prefetch_segments(const index::Index& index);
/// Both that and the lists of a query's plain words, which need not wait for it. Returns the index.
const index::Index& prefetch_start(const index::Index& index, const Request& request, bool with_scores);
/// The terms of a query's plain words.
void prefetch_words(Postings& postings, const Query& query);
/// The start of each term's lists. With scores, also the lengths of their first rows.
void prefetch_lists(const index::Index& index, std::span<const Postings::Term> terms, bool with_scores);
/// The ids that break the ties among hits that are sorted by score.
void prefetch_ids(const index::Index& index, const Hits& hits);

}  // namespace windrow::search
