#pragma once

#include <cstdint>
#include <string_view>

namespace windrow::analysis {

/// What the name of a column, JSON member or label says that it holds.
enum class ColumnRole : uint8_t {
    unknown,
    address,
    /// An address or a user name.
    login,
    password,
};

ColumnRole role_of_column(std::string_view name);

/// The name before the value that holds `text[at]`, as in `Password: x`, `pwd=x` or `"pass":"x"`; else empty.
std::string_view label_before(std::string_view text, size_t at);

}  // namespace windrow::analysis
