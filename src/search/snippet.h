#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "search/match/hits.h"
#include "search/match/postings.h"
#include "search/syntax/query.h"

namespace windrow::search {

/// A short passage on one line.
struct Snippet {
    std::string text;
    /// The byte ranges of the words that matched, in order.
    std::vector<std::pair<size_t, size_t>> marks;
};

/// For each of the items, the passage that shows most of the query, or else the start of its text.
std::map<RowRef, Snippet> make_snippets(const index::Index& index, Postings& postings, const Query& query,
                                        const Hits& items);

/// The byte ranges in Index::document(row) of the words and addresses that match, in order.
std::vector<std::pair<size_t, size_t>> find_marks(const index::Index& index, Postings& postings,
                                                  const Query& query, RowRef row);

}  // namespace windrow::search
