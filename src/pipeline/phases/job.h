#pragma once

#include "base/error.h"
#include "pipeline/config/request.h"
#include "pipeline/mpi/cluster.h"

namespace windrow::pipeline {

constexpr std::string_view stopped_message = "stopped early; run the same command again to go on";

/// Collective: the whole of `windrow index`, `ocr` or `reindex`. All ranks return the same status. If it
/// throws, the other ranks do not know, and the caller must abort them.
ExitStatus run_job(Cluster& cluster, const JobRequest& request);

}  // namespace windrow::pipeline
