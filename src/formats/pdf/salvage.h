#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace windrow::formats {

/// Poppler finds the objects of a damaged PDF by itself, but gives up unless a trailer leads to its pages.
/// These are endings that may supply one, best first: for the file's own catalog, and for a new one that
/// lists the pages that are left.
std::vector<std::string> substitute_endings(std::string_view bytes);

}  // namespace windrow::formats
