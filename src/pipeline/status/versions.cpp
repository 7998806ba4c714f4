#include "pipeline/status/versions.h"

#include "index/format/versions.h"
#include "pipeline/mpi/cluster.h"

namespace windrow::pipeline {

std::vector<index::NamedValue> list_versions() {
    return {
        {"index format", std::to_string(index::current_version(index::FileKind::manifest))},
        {"MPI", Cluster::library_version()},
#include "versions.inc"
    };
}

}  // namespace windrow::pipeline
