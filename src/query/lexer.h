#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace windrow {

struct Token {
    enum class Type : uint8_t { text, quoted, field, open, close, and_, or_, not_, near, family, end };

    Type type;
    /// A view of the query, without quotes or a field's colon.
    std::string_view text;
};

/// The last token is `end`.
std::vector<Token> split_query(std::string_view query);

/// Throws UsageError for the place where `at`, a view of the query, starts.
[[noreturn]] void reject_query(std::string_view query, std::string_view at, std::string_view problem);

}  // namespace windrow
