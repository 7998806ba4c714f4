#pragma once

#include <string_view>

// A parse of this prefix and an extension, such as "x-convert/msg", gives one child: the item in that format.
// The same item always gives the same bytes.
namespace windrow::inline model {

constexpr std::string_view conversion_prefix = "x-convert/";

}  // namespace windrow::inline model
