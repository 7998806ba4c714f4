#pragma once

#include "cluster/cluster.h"
#include "job/request.h"

namespace windrow {

/// Collective: lowers each rank's budget if some node has more ranks than its memory holds, as when the user
/// has chosen their number.
void fit_memory_budget(Cluster& cluster, JobRequest& request);

}  // namespace windrow
