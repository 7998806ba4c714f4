#pragma once

#include "base/error.h"
#include "index/verify/verdict.h"
#include "pipeline/mpi/cluster.h"

namespace windrow {

/// Collective: all of `windrow verify`, with the files, natives and sources shared among the ranks.
ExitStatus run_audit(Cluster& cluster, const VerifyRequest& request);

}  // namespace windrow
