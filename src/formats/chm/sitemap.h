#pragma once

#include <string>
#include <string_view>

namespace windrow::formats {

/// Whether a member is a table of contents or an index of keywords.
bool is_sitemap(std::string_view path);

/// Its entries in UTF-8, a line each. They lie in attributes, where no reader of HTML looks for text.
std::string entries_of_sitemap(std::string_view bytes);

}  // namespace windrow::formats
