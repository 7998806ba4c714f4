#pragma once

#include "search/syntax/query.h"

namespace windrow::search {

/// Takes a proximity as it is written. If one side has an AND, the result asks for each of its operands near
/// the other side: `(a AND b) w/5 c` is `(a w/5 c) AND (b w/5 c)`. Throws UsageError, with the problem alone.
Query spread_proximity(Near written);

}  // namespace windrow::search
