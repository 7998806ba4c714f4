#pragma once

#include <string_view>

namespace windrow::extract {

/// For a text that starts with a tag and has no declaration: whether its first elements nest as XML's do.
bool starts_as_xml(std::string_view text);

}  // namespace windrow::extract
