#pragma once

#include "cluster/cluster.h"
#include "job/monitor.h"
#include "job/request.h"
#include "job/workspace.h"

namespace windrow {

/// One rank's part in a job: what each phase starts from.
struct Rank {
    Cluster& cluster;
    const JobRequest& request;
    JobState& state;
    Monitor& monitor;
    std::vector<Tags> tags_of_ranks;
    Steering steering;
    /// Null on all ranks but the first.
    Workspace* workspace;
};

}  // namespace windrow
