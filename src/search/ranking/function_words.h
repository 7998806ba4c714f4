#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace windrow::search {

/// By the name of a language's stemmer, its function words, folded and sorted.
const std::map<std::string_view, std::vector<std::string>>& function_words();

}  // namespace windrow::search
