#include "base/process_identity.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "base/bytes.h"
#include "base/checksum.h"
#include "base/error.h"
#include "base/file.h"

namespace windrow::inline base {
namespace {

/// The files of /proc report no size, so read_file would read nothing.
std::string read_start_of(const std::string& path) {
    std::array<char, 256> bytes{};
    return {bytes.data(), File::open_to_read(path).read_at(0, bytes)};
}

/// A process that has ended keeps its number until its parent collects it.
bool is_zombie(uint64_t pid) {
    try {
        const std::string status = read_start_of(fmt::format("/proc/{}/stat", pid));
        return status.substr(status.rfind(')') + 1).starts_with(" Z");
    } catch (const SystemError&) {
        return false;
    }
}

}  // namespace

std::string boot_id() {
    return read_start_of("/proc/sys/kernel/random/boot_id");
}

ProcessIdentity ProcessIdentity::own() {
    struct stat pid_namespace {};
    ::stat("/proc/self/ns/pid", &pid_namespace);
    return {hash64(boot_id() + std::string(bytes_of(pid_namespace.st_ino))),
            static_cast<uint64_t>(::getpid())};
}

bool ProcessIdentity::has_ended_here() const {
    if (machine != own().machine) return false;
    return (::kill(static_cast<pid_t>(pid), 0) != 0 && errno == ESRCH) || is_zombie(pid);
}

}  // namespace windrow::inline base
