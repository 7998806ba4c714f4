#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace windrow::inline v1 {

enum class Syntax : std::uint8_t { windrow, dtsearch };

/// What to search for. The members are the operand and the options of `windrow search`.
/// Give at least one of the first three. A hit meets all that are given.
struct Query {
    /// Such as `"price fixing" date:2001`. A star alone finds everything.
    std::string text = {};
    /// A hit matches any one of these queries.
    std::vector<std::string> terms = {};
    /// A hit has one of these ids.
    std::vector<std::string> ids = {};
    /// A hit matches all of these queries, which add nothing to its score.
    std::vector<std::string> within = {};
    Syntax syntax = Syntax::windrow;
    /// The zone of the dates in the queries, such as "America/Chicago" or "+02:00".
    std::string timezone = "UTC";
    /// Whether to fold duplicate families.
    bool unique = false;
};

}  // namespace windrow::inline v1
