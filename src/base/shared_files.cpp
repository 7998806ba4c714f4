#include "base/shared_files.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <exception>
#include <thread>

#include "base/bytes.h"
#include "base/checksum.h"
#include "base/error.h"
#include "base/file.h"
#include "base/process_identity.h"
#include "base/time.h"

namespace windrow::inline base {
namespace {

/// Nothing if the client knows of no such file.
std::optional<uint64_t> size_of(const std::string& path) {
    struct stat status {};
    // A link that leads nowhere is there too, and no wait would mend it.
    if (::stat(path.c_str(), &status) == 0 || ::lstat(path.c_str(), &status) == 0) return status.st_size;
    if (is_absence(errno)) return std::nullopt;
    throw SystemError("examine", path);
}

/// Clients read a folder afresh when it is opened, even while they cache that a name in it is missing.
bool is_listed(const std::string& path) {
    const std::string folder = parent_folder(path);
    if (folder == path) return false;
    if (!size_of(folder)) return is_listed(folder);
    try {
        return std::ranges::binary_search(list_folder(folder), base_name(path));
    } catch (const SystemError& error) {
        if (is_absence(error.code()) || error.code() == EACCES) return false;
        throw;
    }
}

}  // namespace

bool is_absence(int code) {
    return code == ENOENT || code == ENOTDIR || code == ESTALE;
}

bool is_on_shared_file_system(const std::string& path) {
    constexpr uint32_t zfs_magic = 0x2FC12FC1;
    constexpr std::array<uint32_t, 7> local_types = {EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC,
                                                     F2FS_SUPER_MAGIC, TMPFS_MAGIC,     OVERLAYFS_SUPER_MAGIC,
                                                     zfs_magic};
    struct statfs status {};
    if (::statfs(path.c_str(), &status) == 0)
        return std::ranges::count(local_types, static_cast<uint32_t>(status.f_type)) == 0;
    return parent_folder(path) == path || is_on_shared_file_system(parent_folder(path));
}

uint64_t file_system_client(const std::string& path) {
    struct stat status {};
    if (::stat(path.c_str(), &status) != 0) throw SystemError("examine", path);
    return hash64(boot_id() + std::string(bytes_of(status.st_dev)));
}

void revalidate(const std::string& path) {
    const std::string parent = parent_folder(path);
    if (parent == path) return;
    // NFS checks a folder with the server when it is opened, and drops its names if it has changed.
    const auto open_parent = [&] {
        return File(::open(parent.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC), {});
    };
    if (!open_parent().is_open()) {
        revalidate(parent);
        open_parent();
    }
    // FUSE looks a name up afresh before it creates it. This link always fails, since its source is a folder.
    [[maybe_unused]] const int refused = ::link(join_path(parent, ".").c_str(), path.c_str());
    struct statx status {};
    ::statx(AT_FDCWD, path.c_str(), AT_STATX_FORCE_SYNC, STATX_BASIC_STATS, &status);
}

bool look_again_until(const std::string& path, Patience patience, const std::function<bool()>& is_fresh) {
    if (is_fresh()) return true;
    if (!is_on_shared_file_system(path)) return false;
    const Stopwatch waited;
    for (std::chrono::milliseconds pause(2);; pause = std::min(2 * pause, std::chrono::milliseconds(250))) {
        // The last look begins after the time is up, so a stall of the storage does not use up the patience.
        const bool is_last = waited.seconds() >= static_cast<double>(patience);
        revalidate(path);
        if (is_fresh()) return true;
        if (is_last) return false;
        std::this_thread::sleep_for(pause);
    }
}

bool await_file(const std::string& path, std::optional<uint64_t> size, Patience patience) {
    const auto is_there = [&] {
        const std::optional<uint64_t> found = size_of(path);
        return found && (!size || found == size);
    };
    if (look_again_until(path, patience, is_there)) return true;
    if (patience == Patience::full || !is_on_shared_file_system(path)) return false;
    look_again_until(path, Patience::full, [&] { return size_of(path) || !is_listed(path); });
    return is_there();
}

bool read_latest(const std::string& path, const std::function<void(const std::string&)>& parse) {
    if (is_on_shared_file_system(path)) revalidate(path);
    bool exists = false;
    std::exception_ptr failure;
    const bool is_read = look_again_until(path, Patience::brief, [&] {
        try {
            exists = await_file(path, std::nullopt, Patience::none);
            if (exists) parse(read_file(path));
            return true;
        } catch (const DamageError&) {
            failure = std::current_exception();
        } catch (const SystemError& error) {
            if (!is_absence(error.code())) throw;
            failure = std::current_exception();
        }
        return false;
    });
    if (!is_read) std::rethrow_exception(failure);
    return exists;
}

}  // namespace windrow::inline base
