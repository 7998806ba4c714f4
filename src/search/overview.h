#pragma once

#include <string>

#include "index/read/index.h"
#include "search/match/match_options.h"

namespace windrow::search {

/// What users call an index: the name of its folder.
std::string name_of_index(const std::string& folder);

/// What a collection holds and what is in trouble, as a JSON object of bounded size. It reads every item.
std::string make_overview(const index::Index& index, const Check& check);

}  // namespace windrow::search
