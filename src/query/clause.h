#pragma once

#include <string_view>

#include "query/query.h"

// What one word, quoted phrase or field value of a query means.
namespace windrow {

bool is_query_field(std::string_view name);

/// `field` is empty for a bare word. Throws UsageError, with the problem alone.
Query read_clause(std::string_view field, std::string_view value, bool is_quoted);

}  // namespace windrow
