#pragma once

#include <cstdint>
#include <string>

namespace windrow::inline base {

/// Random, and new each time that a machine starts. Unlike a host name, no two machines share it.
std::string boot_id();

/// Names a process to the processes of any machine.
struct ProcessIdentity {
    /// Stands for the running kernel and the namespace in which `pid` has its meaning.
    uint64_t machine = 0;
    uint64_t pid = 0;

    static ProcessIdentity own();

    bool operator==(const ProcessIdentity&) const = default;
    /// True only if the process ran on this machine and is certain to have ended.
    bool has_ended_here() const;
};

}  // namespace windrow::inline base
