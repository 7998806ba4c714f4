#pragma once

#include <vector>

#include "cluster/cluster.h"
#include "invert/run.h"
#include "job/request.h"
#include "job/workspace.h"

namespace windrow {

/// Phase 2, collective: merges the runs into segments, at least one, and adds them to every rank's `state`.
/// Only rank 0's `runs` count.
void merge_runs(Cluster& cluster, const JobRequest& request, JobState& state, std::vector<RunSummary> runs);

}  // namespace windrow
