#pragma once

#include <optional>

#include "apps/windrow/table_output.h"
#include "search/match/hits.h"

namespace windrow::apps {

/// Lists the items in trouble: all, or those in the families of `scope`.
void print_exceptions(const index::Index& index, const std::optional<search::Hits>& scope,
                      ReportFormat format);

}  // namespace windrow::apps
