#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/schema.h"

// The index has a term for each character of Chinese, Japanese or Thai, which alone says little.
namespace windrow::search {

/// Whether a folded word is one character of a script without spaces.
bool is_unspaced(std::string_view word);

/// What to rank a text by, each as the index's words in a row. Other scripts give their single words.
/// Ideographs and syllables give themselves and each pair. Thai and its like give the words of ICU's
/// dictionary.
std::vector<std::vector<std::string>> split_into_units(std::string_view text, const Schema& schema);

}  // namespace windrow::search
