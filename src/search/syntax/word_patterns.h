#pragma once

#include <string>
#include <string_view>
#include <vector>

// Phrases in short texts that have no postings, such as notes.
namespace windrow::search {

/// The folded words of a value, with the wildcards in them.
std::vector<std::string> split_pattern(std::string_view value);

bool has_phrase(std::string_view text, const std::vector<std::string>& pattern);

}  // namespace windrow::search
