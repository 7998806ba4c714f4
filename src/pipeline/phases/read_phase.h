#pragma once

#include <vector>

#include "index/read/index.h"
#include "index/write/invert/run.h"
#include "pipeline/phases/rank.h"

namespace windrow::pipeline {

struct ReadResult {
    /// This rank's.
    std::vector<index::RunSummary> runs;
    /// The rows of the files that this rank found unchanged.
    std::vector<RowRef> unchanged;
    /// Of all ranks, on rank 0.
    index::Tally total = {};
    bool stopped_early = false;
};

/// Phase 1, collective: each rank takes tasks until none is left, and commits what they yield as runs.
/// A request to stop ends it early, with all that was done committed.
ReadResult read_sources(const Rank& rank);

}  // namespace windrow::pipeline
