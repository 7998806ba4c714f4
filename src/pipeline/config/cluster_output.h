#pragma once

#include <vector>

#include "search/columns/likeness.h"

namespace windrow::pipeline {

/// What `windrow cluster` prints, both after a job and for an index that has clusters.
void print_clusters(const std::vector<search::ClusterSummary>& clusters, bool as_json);

}  // namespace windrow::pipeline
