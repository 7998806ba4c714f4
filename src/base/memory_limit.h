#pragma once

#include <cstdint>
#include <string>

namespace windrow::inline base {

/// The smallest budget with which a rank can work.
constexpr uint64_t least_rank_memory = uint64_t{128} << 20;

/// The least of the limits on this process's cgroup and those above it, in cgroups v1 and v2. UINT64_MAX if
/// there is none. /proc and the cgroups' mounts are looked for below `root`.
uint64_t cgroup_memory_limit(const std::string& root = {});

/// What all of a job's ranks on this machine may use together. The machine, the cgroup and Slurm's
/// allocation each bound it.
uint64_t usable_memory();

}  // namespace windrow::inline base
