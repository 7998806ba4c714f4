#pragma once

#include "search/match/plan.h"

namespace windrow::search {

/// The test and the check must outlive the plan.
Plan plan_column_test(const index::Index& index, const ColumnTest& test, const Check& check);

}  // namespace windrow::search
