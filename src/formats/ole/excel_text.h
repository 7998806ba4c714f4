#pragma once

#include <string>
#include <string_view>

namespace windrow::ole {

/// A page header or footer without its codes, such as &P for the page number.
std::string header_text(std::string_view coded);

/// The target of a hyperlink record.
std::string hyperlink_text(std::string_view record);

}  // namespace windrow::ole
