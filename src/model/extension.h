#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "base/ascii.h"

namespace windrow::inline model {

/// Lower-case letters and digits from after a name's last dot, or empty if it has anything else there.
inline std::string extension_of(std::string_view name) {
    constexpr size_t longest = 12;
    const size_t dot = name.rfind('.');
    const std::string_view ending = name.substr(dot + 1);
    const bool is_plain = dot != std::string_view::npos && ending.size() <= longest &&
                          std::ranges::all_of(ending, is_alphanumeric);
    return is_plain ? to_lower(ending) : std::string();
}

}  // namespace windrow::inline model
