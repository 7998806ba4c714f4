#pragma once

#include "pipeline/phases/read_phase.h"

namespace windrow::pipeline {

/// Phase 1 of `windrow reindex`, collective: makes runs of the live rows, under the job's schema, and empties
/// every rank's list of segments.
ReadResult read_stored_rows(const Rank& rank);

}  // namespace windrow::pipeline
