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
/// Whether no job may give a field of its own this name, though it is not in the table of built-in fields.
/// Any other field of queries gives way to a job's field of the same name.
bool is_reserved_field(std::string_view name);

/// Throws QueryError.
Query read_clause(const Clause& clause);

}  // namespace windrow::search
