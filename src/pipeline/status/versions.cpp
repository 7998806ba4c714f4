#include "pipeline/status/versions.h"

#include "index/format/manifest.h"
#include "pipeline/mpi/cluster.h"

namespace windrow::pipeline {

std::vector<index::NamedValue> list_versions() {
    return {
        {"index format", std::to_string(index::format_version)},
        {"MPI", Cluster::library_version()},
#include "versions.inc"
    };
}

}  // namespace windrow::pipeline
