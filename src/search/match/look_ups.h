#pragma once

#include <string>
#include <utility>
#include <vector>

#include "search/match/hits.h"
#include "search/match/match_options.h"
#include "search/syntax/query.h"

// The parts of a query that the sorted tables answer, and not the postings.
namespace windrow::search {

Hits find_addresses(const index::Index& index, const Addresses& wanted, const Check& check);
Hits look_up(const index::Index& index, const Lookup& lookup, const Check& check);

/// Whether the phrase asks for a digest that the index does not keep as a term.
bool is_digest_look_up(const index::Index& index, const Phrase& phrase);
/// For such a phrase: the items that match, each with its digest in hex.
std::vector<std::pair<RowRef, std::string>> find_digests(const index::Index& index, const Phrase& phrase,
                                                         const Check& check);

}  // namespace windrow::search
