#pragma once

#include <string>

#include "index/read/index.h"
#include "search/match/match_options.h"

namespace windrow::search {

/// What users call an index: the name of its folder.
std::string name_of_index(const std::string& folder);

/// What a collection holds and what is in trouble, as a JSON object of bounded size. It reads every item.
std::string count_overview(const index::Index& index, const Check& check);

/// Adds `warnings` to an overview. They change between commits, so they cannot be kept with the counts.
std::string add_warnings(std::string overview, const index::Folder& index);

}  // namespace windrow::search
