#pragma once

#include "pipeline/phases/phase.h"

namespace windrow::pipeline {

/// Follows the commit. If the index keeps natives, it copies the new ones or, for `reindex`, drops the old.
class NativesPhase final : public Phase {
  public:
    void run(const Rank& rank, PhaseResults& results) override;
};

}  // namespace windrow::pipeline
