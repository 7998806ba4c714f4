#pragma once

#include <string>
#include <vector>

#include "search/match/postings.h"

namespace windrow::search {

/// The words that are frequent in the start of an item's prose and rare in the index, the most telling first.
/// A word that no other item has is left out, as it could find nothing.
std::vector<std::string> find_telling_words(Postings& postings, RowRef item, size_t most);

}  // namespace windrow::search
