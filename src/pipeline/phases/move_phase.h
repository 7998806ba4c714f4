#pragma once

#include "pipeline/phases/phase.h"

namespace windrow::pipeline {

/// For `windrow move`: checks that the new place holds the sources, and adds the move to the job's places.
/// The job fails if it does not.
class MovePhase final : public Phase {
  public:
    void run(const Rank& rank, PhaseResults& results) override;
};

}  // namespace windrow::pipeline
