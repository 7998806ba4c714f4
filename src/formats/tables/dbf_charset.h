#pragma once

#include <cstdint>
#include <string_view>

namespace windrow {

/// For the language driver in a dBASE table's header. Empty if it names no one code page.
std::string_view charset_of_driver(uint8_t driver);

/// Whether a text has Western letters where DOS put them, which the general guess at charsets cannot tell.
bool reads_as_western_dos(std::string_view text);

}  // namespace windrow
