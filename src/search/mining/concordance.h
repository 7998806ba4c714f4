#pragma once

#include <functional>
#include <string>

#include "search/match/postings.h"

namespace windrow::search {

/// One occurrence, with each run of white space as one space.
struct ConcordanceLine {
    std::string left;
    std::string match;
    std::string right;
};

/// Gives each place where the query matches in an item, in order, until `take` returns false, and then
/// returns false too. The context is `width` characters of the same field on each side. Requires positions.
bool for_each_occurrence(Postings& postings, const Query& query, RowRef item, size_t width,
                         const std::function<bool(const ConcordanceLine&)>& take);

}  // namespace windrow::search
