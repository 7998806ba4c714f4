#pragma once

#include <vector>

#include "cluster/dispatcher.h"
#include "invert/run.h"
#include "job/request.h"
#include "job/workspace.h"
#include "store/index.h"

namespace windrow {

struct ReadResult {
    std::vector<RunSummary> runs;
    /// The rows of the files found unchanged.
    std::vector<RowRef> unchanged;
};

/// Phase 1 on one rank: it takes tasks until none is left, and commits what they yield as runs.
/// A request to stop ends it early, with all that was done committed.
ReadResult read_sources(const JobRequest& request, const JobState& state, int rank, Dispatcher& dispatcher);

}  // namespace windrow
