#pragma once

#include <string>
#include <string_view>

namespace windrow::formats {

/// Both are little-endian and without a byte order mark, as Windows stores strings.
std::string from_utf16(std::string_view bytes);
std::string to_utf16(std::string_view text);

}  // namespace windrow::formats
