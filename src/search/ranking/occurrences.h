#pragma once

#include "search/match/matcher.h"

namespace windrow::search {

/// The items that have any term of a word in any of the fields. Each one's score is its number of
/// occurrences.
Hits count_occurrences(Postings& postings, const Word& word, const std::vector<Field>& fields);

/// The same for a phrase. In an item whose text has several parts, only one part is counted.
Hits count_occurrences(Matcher& matcher, const Phrase& phrase);

/// Scores the one word of a phrase by BM25, as if all its terms were one.
Hits score_as_one_term(Postings& postings, const Phrase& phrase);

/// An item's number of words, in all its parts.
double length_of(const index::Index& index, RowRef item);

}  // namespace windrow::search
