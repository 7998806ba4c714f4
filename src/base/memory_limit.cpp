#include "base/memory_limit.h"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <sstream>
#include <string_view>

#include "base/file.h"
#include "base/launcher.h"

// The kernel's files state no size and may be missing, so they are read as streams.
namespace windrow::inline base {
namespace {

bool lists_memory(const std::string& names) {
    return (',' + names + ',').find(",memory,") != std::string::npos;
}

/// Empty if this process is in no cgroup of that version.
std::string own_cgroup(const std::string& root, bool is_v2) {
    std::ifstream lines(root + "/proc/self/cgroup");
    for (std::string number, controllers, path; std::getline(lines, number, ':') &&
                                                std::getline(lines, controllers, ':') &&
                                                std::getline(lines, path);) {
        if (is_v2 ? controllers.empty() : lists_memory(controllers)) return path;
    }
    return {};
}

/// Of the cgroup at `path` below a mount, and of each above it.
uint64_t least_limit(const std::string& mount, std::string path, std::string_view file_name) {
    uint64_t least = UINT64_MAX;
    for (;; path.erase(path.rfind('/'))) {
        // Version 2 writes "max" for no limit.
        if (uint64_t limit = 0; std::ifstream(join_path(mount + path, file_name)) >> limit)
            least = std::min(least, limit);
        if (path.empty()) return least;
    }
}

/// Some sites enforce it by watching the job, and set no cgroup.
uint64_t slurm_memory_limit() {
    const uint64_t mebibytes = number_in_variable("SLURM_MEM_PER_NODE")
                                   .value_or(number_in_variable("SLURM_MEM_PER_CPU").value_or(0) *
                                             number_in_variable("SLURM_CPUS_ON_NODE").value_or(0));
    return mebibytes == 0 ? UINT64_MAX : mebibytes << 20;
}

}  // namespace

uint64_t cgroup_memory_limit(const std::string& root) {
    uint64_t least = UINT64_MAX;
    std::ifstream mounts(root + "/proc/self/mountinfo");
    for (std::string line; std::getline(mounts, line);) {
        // "ID PARENT DEVICE TOP MOUNT ... - TYPE SOURCE OPTIONS". In a container, TOP is its own cgroup.
        std::istringstream words(line);
        std::string skipped, top, mount, type, options;
        words >> skipped >> skipped >> skipped >> top >> mount;
        while (skipped != "-" && words >> skipped) {
        }
        words >> type >> skipped >> options;
        const bool is_v2 = type == "cgroup2";
        if (!is_v2 && !(type == "cgroup" && lists_memory(options))) continue;
        const std::string own = own_cgroup(root, is_v2);
        if (!own.starts_with('/') || !is_within(own, top)) continue;
        least = std::min(least, least_limit(root + mount, top == "/" ? own : own.substr(top.size()),
                                            is_v2 ? "memory.max" : "memory.limit_in_bytes"));
    }
    return least;
}

uint64_t usable_memory() {
    const auto physical = static_cast<uint64_t>(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE));
    // A sixteenth is left to the system.
    return std::min({physical - physical / 16, cgroup_memory_limit(), slurm_memory_limit()});
}

}  // namespace windrow::inline base
