#pragma once

#include <memory>
#include <span>

#include "search/match/cursor.h"
#include "search/match/match_options.h"
#include "search/syntax/query.h"

// Phrases and proximity. Their candidates have the words somewhere; find_extents says where they match.
namespace windrow::search {

/// `words` has a cursor for each word of the phrase that is not a placeholder, and `estimates` how many items
/// have that word.
std::unique_ptr<Cursor> make_phrase(const Phrase& phrase, Cursors words, std::span<const uint64_t> estimates);

/// The query and the check must outlive the cursor.
std::unique_ptr<Cursor> make_near(const Near& near, std::unique_ptr<Cursor> left,
                                  std::unique_ptr<Cursor> right, const Check& check);

/// How far from its first word the words that decide a match can lie.
uint64_t reach_of(const Query& query);

}  // namespace windrow::search
