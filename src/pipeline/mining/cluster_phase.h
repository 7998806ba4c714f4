#pragma once

#include "pipeline/phases/phase.h"

namespace windrow::pipeline {

/// For `windrow cluster`: learns a latent space and its clusters from a sample, and then places every item.
class ClusterPhase final : public Phase {
  public:
    void run(const Rank& rank, PhaseResults& results) override;
};

}  // namespace windrow::pipeline
