#pragma once

#include <memory>

#include "search/match/scope.h"

namespace windrow::search {

std::unique_ptr<Cursor> make_weighted(std::unique_ptr<Cursor> operand, double weight);

/// Keeps those places of a phrase's words that lie in one of its field's spans. Only the calling thread may
/// use it.
std::unique_ptr<Cursor> make_in_spans(const Scope& scope, const index::Index& index,
                                      std::unique_ptr<Cursor> words, const Phrase& phrase);

}  // namespace windrow::search
