#pragma once

#include "base/error.h"
#include "index/verify/verdict.h"
#include "pipeline/mpi/cluster.h"

namespace windrow::pipeline {

/// Collective: all of `windrow verify`, with the files, natives and sources shared among the ranks.
ExitStatus run_audit(Cluster& cluster, const index::VerifyRequest& request);

}  // namespace windrow::pipeline
