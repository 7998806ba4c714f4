#pragma once

#include <string>
#include <string_view>

namespace windrow::formats {

/// The text of a sheet's header or footer, without its & codes.
std::string without_header_codes(std::string_view header);

}  // namespace windrow::formats
