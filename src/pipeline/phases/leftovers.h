#pragma once

#include "pipeline/phases/rank.h"

namespace windrow::pipeline {

/// Collective: checks the runs and segments that an earlier job left, drops the damaged, and merges the runs.
/// All earlier work is then in the journal, so a resume is no different from an update. False if asked to
/// stop.
bool merge_leftovers(const Rank& rank);

}  // namespace windrow::pipeline
