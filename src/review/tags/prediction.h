#pragma once

#include "review/tags/coding.h"
#include "search/match/postings.h"

namespace windrow::review {

/// Learns from the stored text of the coded items, and scores the unreviewed ones through the postings of the
/// model's terms. A score is the log-odds of a yes. The hits are in row order. Requires an item with a yes.
search::Hits predict(search::Postings& postings, const Coding& coding);

}  // namespace windrow::review
