#pragma once

#include "pipeline/config/request.h"
#include "pipeline/mpi/cluster.h"

namespace windrow::pipeline {

/// Collective: lowers each rank's budget if some node has more ranks than its memory holds, as when the user
/// has chosen their number.
void fit_memory_budget(Cluster& cluster, JobRequest& request);

}  // namespace windrow::pipeline
