#pragma once

#include <optional>
#include <set>
#include <vector>

#include "base/huge_array.h"
#include "index/write/invert/run.h"
#include "model/row_ref.h"
#include "pipeline/phases/rank.h"
#include "pipeline/status/summary.h"

namespace windrow::pipeline {

/// What the phases of a job leave for the later ones, on one rank.
struct PhaseResults {
    /// The runs that this rank has written, until they are merged.
    std::vector<index::RunSummary> runs;
    /// The rows of the files that this rank found unchanged.
    std::vector<RowRef> unchanged;
    /// Keeps the memory of reading for the merge.
    std::optional<SparePages> spare_pages;
    /// Drafted once the versions are resolved. These three are the same on all ranks.
    index::Manifest manifest;
    std::set<size_t> segments_with_dead_rows;
    /// Whether the files that only the last manifest names must go at once.
    bool must_purge = false;
    /// Whether a stop has left work undone. The job still commits what it has.
    bool is_cut_short = false;
    /// Complete only on rank 0.
    JobSummary summary;
};

/// One step of a job. All ranks run the same phases in the same order, which `list_phases` gives.
class Phase {
  public:
    virtual ~Phase() = default;

    /// Collective. It ends the job early with `stop_job_if`. Any other exception fails the job.
    virtual void run(const Rank& rank, PhaseResults& results) = 0;
};

/// Unlike `Stopped`, which unwinds the work of one rank, all ranks throw this together.
class JobStopped : public std::exception {};

/// Collective: throws JobStopped on all ranks if any of them passes true.
inline void stop_job_if(const Rank& rank, bool must_stop) {
    if (rank.cluster.any(must_stop)) throw JobStopped();
}

}  // namespace windrow::pipeline
