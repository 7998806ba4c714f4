#pragma once

#include "pipeline/phases/phase.h"

namespace windrow::pipeline {

/// Publishes the new manifest.
class CommitPhase final : public Phase {
  public:
    void run(const Rank& rank, PhaseResults& results) override;
};

}  // namespace windrow::pipeline
