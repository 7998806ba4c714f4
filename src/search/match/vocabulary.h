#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "index/read/index.h"
#include "search/match/match_options.h"
#include "search/syntax/query.h"

namespace windrow::search {

/// Whether all of `word` fits the pattern, in which * is any characters and ? is one.
bool fits_wildcard(std::string_view word, std::string_view pattern);

/// All terms that a query's word stands for in a field, sorted. Too many are a UsageError, never a sample.
std::vector<std::string> expand_word(const index::Index& index, const Word& word, Field field,
                                     const Check& check);

}  // namespace windrow::search
