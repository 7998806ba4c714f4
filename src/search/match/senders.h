#pragma once

#include <optional>

#include "search/match/hits.h"
#include "search/match/postings.h"
#include "search/syntax/query.h"

// `participant:` also covers a message's Sender, who sent it on behalf of its author. The index keeps that
// header in the field `header`, among others, so the stored text tells whether a match lies in it. In an
// index without stored text, a match in any header counts.
namespace windrow::search {

/// If the query asks for words of participants alone, the same query for the field `header`.
std::optional<Query> in_headers(const Query& query);

/// Whether an item that matches a query from in_headers() does so within a Sender header.
bool matches_in_sender(Postings& postings, const Query& query, RowRef item);

/// Whether a byte of a row's document lies in a Sender header.
bool is_in_sender(const index::Index& index, RowRef row, uint64_t offset);

}  // namespace windrow::search
