#pragma once

#include <string>
#include <string_view>

namespace windrow::formats {

/// No name of a character reference is longer, nor any number that is not padded beyond reason.
constexpr size_t longest_reference = 40;

/// Appends `text` with its character references, such as "&eacute;" and "&#233;", decoded as in HTML5.
void append_without_references(std::string& out, std::string_view text, bool in_attribute);

}  // namespace windrow::formats
