#pragma once

#include "pipeline/phases/phase.h"

namespace windrow::pipeline {

/// Removes the rows of all but one version of each source and record, and drafts the new manifest.
class ResolvePhase final : public Phase {
  public:
    void run(const Rank& rank, PhaseResults& results) override;
};

}  // namespace windrow::pipeline
