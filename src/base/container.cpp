#include "base/container.h"

#include <fmt/core.h>
#include <mntent.h>

#include <cstdlib>
#include <memory>
#include <string_view>

#include "base/error.h"
#include "base/file.h"

namespace windrow::inline base {
namespace {

bool is_below_a_mount_point(const std::string& path) {
    const std::unique_ptr<FILE, int (*)(FILE*)> table(::setmntent("/proc/self/mounts", "re"), ::endmntent);
    if (!table) throw SystemError("read", "/proc/self/mounts");
    while (const mntent* mount = ::getmntent(table.get())) {
        if (mount->mnt_dir != std::string_view("/") && is_within(path, mount->mnt_dir)) return true;
    }
    return false;
}

}  // namespace

void require_bound_into_image(const std::string& path) {
    if (std::getenv("SINGULARITY_CONTAINER") == nullptr || is_below_a_mount_point(path)) return;
    // The sample and the job files are meant to come from the image.
    if (is_within(path, canonical_path(sibling_program("../share/windrow")))) return;
    throw UsageError(
        fmt::format("the image cannot see {}; add that folder, or one above it, to APPTAINER_BIND", path));
}

}  // namespace windrow::inline base
