#pragma once

#include <string>
#include <string_view>

namespace windrow::formats {

/// One subfield as composed UTF-8. Records often misstate their coding, so the bytes have the last word.
std::string marc_to_utf8(std::string_view bytes);

}  // namespace windrow::formats
