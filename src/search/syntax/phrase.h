#pragma once

#include <vector>

#include "search/syntax/clause.h"

namespace windrow::search {

/// Reads a clause as words in a row, with their wildcards, stems and fuzziness. What is an operator in
/// another tool's syntax, and would here be dropped as punctuation, is a QueryError.
Query read_phrase(const std::vector<Field>& fields, const Clause& clause);

}  // namespace windrow::search
