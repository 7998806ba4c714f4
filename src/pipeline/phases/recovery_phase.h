#pragma once

#include "pipeline/phases/phase.h"

namespace windrow::pipeline {

/// Checks the runs and segments that a stopped job has left, drops the damaged ones, and merges the runs.
/// All earlier work is then in the journal, so resuming is no different from updating.
class RecoveryPhase final : public Phase {
  public:
    void run(const Rank& rank, PhaseResults& results) override;
};

}  // namespace windrow::pipeline
