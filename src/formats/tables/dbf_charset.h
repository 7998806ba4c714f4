#pragma once

#include <cstdint>
#include <string_view>

namespace windrow::formats {

/// For the language driver in a dBASE table's header. Empty if it names no one code page.
std::string_view charset_of_driver(uint8_t driver);

}  // namespace windrow::formats
