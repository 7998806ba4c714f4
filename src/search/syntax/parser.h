#pragma once

#include <functional>

#include "search/syntax/clause.h"

namespace windrow::search {

using TakeClause = std::function<void(const Clause& written, const Query& read)>;

/// Gives each word, phrase and field value of a query, with what it is read as. Throws QueryError.
void for_each_clause(std::string_view text, const Schema& schema, const QueryOptions& options,
                     const TakeClause& take);

}  // namespace windrow::search
