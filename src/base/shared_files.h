#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

// Files that another node has made or replaced. A client of a shared file system caches names, missing names,
// sizes and contents, so one look proves nothing. On a local file system, nothing here waits.
namespace windrow::inline base {

/// Whether an errno means that there is no such file, as when another node has removed it.
bool is_absence(int code);

/// Whether other nodes may change `path` behind this node's caches. The path need not exist.
bool is_on_shared_file_system(const std::string& path);

/// The same number for all processes that reach `path` through one client, and so share its caches.
uint64_t file_system_client(const std::string& path);

/// Asks the client to drop what it has cached about `path` and the folders that lead to it.
void revalidate(const std::string& path);

/// How many seconds to go on looking for a file that does not show.
enum class Patience : uint8_t {
    /// The file is often absent, so a fresh listing of its folder decides.
    none = 0,
    /// The file should be there, but may have been lost. Most clients cache for a second.
    brief = 3,
    /// Another rank has just made the file. NFS caches for up to a minute.
    full = 120,
};

/// Whether a file or folder exists, and has `size` bytes if that is given. A name that is in its folder's
/// listing but cannot be opened yet is awaited with full patience.
bool await_file(const std::string& path, std::optional<uint64_t> size = std::nullopt,
                Patience patience = Patience::full);

/// Calls `is_fresh` until it returns true or patience runs out, and revalidates `path` between the calls.
bool look_again_until(const std::string& path, Patience patience, const std::function<bool()>& is_fresh);

/// Reads a file that another node may be replacing, and gives its bytes to `parse`. It reads again if the
/// file goes stale or `parse` throws DamageError. Returns false if there is no such file.
bool read_latest(const std::string& path, const std::function<void(const std::string&)>& parse);

}  // namespace windrow::inline base
