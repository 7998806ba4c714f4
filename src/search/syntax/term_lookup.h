#pragma once

#include "search/syntax/query.h"

namespace windrow::search {

/// The query without the schema's stop words. Within a phrase, each stands for any one word.
/// Throws UsageError if the answer would need what the index has left out.
Query fit_to_index(Query query, const Schema& schema);

}  // namespace windrow::search
