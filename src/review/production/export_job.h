#pragma once

#include "base/error.h"
#include "pipeline/mpi/cluster.h"
#include "review/export/request.h"

namespace windrow::review {

/// Collective: the whole of `windrow export`. The volume's folder appears, whole, only at the end.
ExitStatus run_export(pipeline::Cluster& cluster, const ExportRequest& request);

}  // namespace windrow::review
