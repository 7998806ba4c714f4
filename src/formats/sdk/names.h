#pragma once

#include <algorithm>
#include <initializer_list>
#include <string_view>

namespace windrow::formats {

/// Inlined, the comparisons with a list of literals cost far less.
[[gnu::always_inline]] inline bool is_one_of(std::string_view name,
                                             std::initializer_list<std::string_view> names) {
    return std::ranges::find(names, name) != names.end();
}

}  // namespace windrow::formats
