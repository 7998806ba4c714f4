#include "job/versions.h"

#include "cluster/cluster.h"
#include "store/manifest.h"

namespace windrow {

std::vector<NamedValue> list_versions() {
    return {
        {"index format", std::to_string(format_version)},
        {"MPI", Cluster::library_version()},
#include "versions.inc"
    };
}

}  // namespace windrow
