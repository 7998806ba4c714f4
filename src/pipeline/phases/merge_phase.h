#pragma once

#include "pipeline/phases/phase.h"

namespace windrow::pipeline {

/// Merges the runs that the job has written into segments.
class MergePhase final : public Phase {
  public:
    void run(const Rank& rank, PhaseResults& results) override;
};

/// Collective: merges the runs into at least one segment, and adds the segments to every rank's state. All
/// ranks pass the same runs. If the job stops meanwhile, the segments that are whole stay for the next job.
void merge_runs(const Rank& rank, std::vector<index::RunSummary> runs);

}  // namespace windrow::pipeline
