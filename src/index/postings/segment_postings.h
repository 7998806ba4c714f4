#pragma once

#include "index/postings/cursor.h"
#include "index/postings/reader.h"

namespace windrow::index {

/// The source of a segment's cursors. Search names no other type of index/postings, and uses only what the
/// concepts list, so another stored format can take this one's place.
class SegmentPostings {
  public:
    explicit SegmentPostings(const std::string& folder) : database_(folder) {}

    using Postings = glass::PostingList;
    using Positions = glass::PositionList;

    Postings postings_of(std::string_view term) const { return {database_, term}; }
    Positions positions_of(std::string_view term) const { return {database_, term}; }
    Postings lengths() const { return Postings::of_lengths(database_); }
    bool has_term_starting(std::string_view prefix) const { return database_.has_term_starting(prefix); }

  private:
    glass::DatabaseReader database_;
};

static_assert(PostingSource<SegmentPostings>);
static_assert(glass::PostingList::end == end_of_list && glass::PositionList::end == end_of_list);

}  // namespace windrow::index
