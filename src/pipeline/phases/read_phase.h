#pragma once

#include "pipeline/phases/phase.h"

namespace windrow::pipeline {

/// Each rank takes tasks until none is left, and commits the rows that they yield as runs. A request to stop
/// ends it early, with all that was done committed.
class ReadPhase final : public Phase {
  public:
    void run(const Rank& rank, PhaseResults& results) override;
};

}  // namespace windrow::pipeline
