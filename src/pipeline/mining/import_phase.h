#pragma once

#include "pipeline/phases/phase.h"

namespace windrow::pipeline {

/// For `windrow annotate --import`: writes a table's columns as fields.
class ImportPhase final : public Phase {
  public:
    void run(const Rank& rank, PhaseResults& results) override;
};

}  // namespace windrow::pipeline
