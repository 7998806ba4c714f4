#pragma once

#include <vector>

#include "index/write/invert/run.h"
#include "pipeline/phases/rank.h"

namespace windrow::pipeline {

/// Phase 2, collective: merges the runs into segments, at least one, and adds them to every rank's state.
/// Only rank 0's `runs` count. Returns false if it was asked to stop; the segments that are whole then stay.
bool merge_runs(const Rank& rank, std::vector<index::RunSummary> runs);

}  // namespace windrow::pipeline
