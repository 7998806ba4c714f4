#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "search/syntax/lexer.h"
#include "search/syntax/query.h"

// What one word, phrase or field value of a query means.
namespace windrow::search {

struct Clause {
    std::string_view query;
    /// Empty for a bare word.
    std::string_view field;
    /// One, unless dtSearch joins several into a phrase.
    std::span<const Token> tokens;
    const Schema& schema;
    const QueryOptions& options;

    std::string_view value() const { return {tokens.front().text.begin(), tokens.back().text.end()}; }
};

/// Where a word without a field is looked for.
std::vector<Field> bare_fields(const Schema& schema);
std::vector<Field> correspondent_fields();
bool is_query_field(std::string_view name, const Schema& schema);

/// Throws QueryError.
Query read_clause(const Clause& clause);

}  // namespace windrow::search
