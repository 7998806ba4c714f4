#pragma once

#include <string>
#include <string_view>

namespace windrow::formats {

/// A whole page, decoded as HtmlReader decodes it.
std::string html_to_utf8(std::string_view html, std::string_view declared_charset);

}  // namespace windrow::formats
