#include "pipeline/phases/commit_phase.h"

#include <sys/stat.h>

namespace windrow::pipeline {

void CommitPhase::run(const Rank& rank, PhaseResults& results) {
    const bool is_cancelled = rank.workspace != nullptr &&
                              !rank.workspace->commit(rank.request, results.manifest, results.must_purge);
    rank.monitor.end_phase();
    stop_job_if(rank, is_cancelled);
    // The commit may have let more readers in.
    ::umask(rank.cluster.broadcast(rank.workspace != nullptr ? index::use_umask_of(rank.request.index) : 0));
}

}  // namespace windrow::pipeline
