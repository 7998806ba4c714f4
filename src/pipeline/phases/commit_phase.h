#pragma once

#include "pipeline/phases/phase.h"

namespace windrow::pipeline {

/// Decides which version of each source and record counts, removes the rows of the others, and publishes the
/// new manifest.
class CommitPhase final : public Phase {
  public:
    void run(const Rank& rank, PhaseResults& results) override;
};

}  // namespace windrow::pipeline
