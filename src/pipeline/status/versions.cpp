#include "pipeline/status/versions.h"

#include "index/format/manifest.h"
#include "pipeline/mpi/cluster.h"

namespace windrow {

std::vector<NamedValue> list_versions() {
    return {
        {"index format", std::to_string(format_version)},
        {"MPI", Cluster::library_version()},
#include "versions.inc"
    };
}

}  // namespace windrow
