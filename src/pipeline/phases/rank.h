#pragma once

#include "pipeline/config/request.h"
#include "pipeline/mpi/cluster.h"
#include "pipeline/recovery/workspace.h"
#include "pipeline/status/monitor.h"

namespace windrow::pipeline {

/// One rank's part in a job: what each phase starts from.
struct Rank {
    Cluster& cluster;
    const JobRequest& request;
    JobState& state;
    Monitor& monitor;
    std::vector<Tags> tags_of_ranks;
    extract::Steering steering;
    /// Null on all ranks but the first.
    Workspace* workspace;

    /// Describes the index as the job has it so far, with the segments that are not committed yet.
    index::Manifest manifest() const {
        return {state.generation, state.segments, request.settings.schema(), state.side_columns,
                state.places};
    }
};

}  // namespace windrow::pipeline
