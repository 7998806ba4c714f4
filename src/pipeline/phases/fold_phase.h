#pragma once

#include "pipeline/phases/phase.h"

namespace windrow::pipeline {

/// Folds the small segments that updates leave, and with `--prune` writes anew every segment that holds an
/// old version of a source or one that has gone. Each fold is one rank's work.
class FoldPhase final : public Phase {
  public:
    void run(const Rank& rank, PhaseResults& results) override;
};

}  // namespace windrow::pipeline
