#pragma once

#include "pipeline/phases/phase.h"

namespace windrow::pipeline {

/// Gives each item of the drafted manifest the job's annotated fields, and for `windrow annotate` its
/// language and reading level. Values that still hold are kept. After a stop, the job commits what it has.
class AnnotatePhase final : public Phase {
  public:
    void run(const Rank& rank, PhaseResults& results) override;
};

}  // namespace windrow::pipeline
