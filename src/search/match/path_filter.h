#pragma once

#include "search/match/plan.h"

namespace windrow::search {

/// Tests items by the catalog, as a range does, so paths cost the index no terms.
Plan plan_path_filter(const index::Index& index, const PathFilter& filter);

}  // namespace windrow::search
