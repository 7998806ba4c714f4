#pragma once

#include "pipeline/phases/phase.h"

namespace windrow::pipeline {

/// Takes the place of the read phase in `windrow reindex`: makes runs of the live rows, under the job's
/// schema, and empties every rank's list of segments.
class ReindexPhase final : public Phase {
  public:
    void run(const Rank& rank, PhaseResults& results) override;
};

}  // namespace windrow::pipeline
