#include "review/production/unsynced_files.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/error.h"

namespace windrow::review {

const std::string& UnsyncedFiles::add(std::string path) {
    if (const auto [folder, is_new] = folders_.insert(parent_folder(path)); is_new) make_folders(*folder);
    return paths_.emplace_back(std::move(path));
}

void UnsyncedFiles::sync() {
    if (paths_.empty()) return;
    // One syncfs writes everything to a local disk much faster than a sync of each file would. But it does
    // not reach the servers of a FUSE file system such as GlusterFS, so each file is synced after it.
    if (const File open = File::open_to_read(*folders_.begin()); ::syncfs(open.descriptor()) != 0)
        throw SystemError("write", open.path());
    for (const std::string& path : paths_) {
        if (path_exists(path)) File::open(path, O_WRONLY).finish();
    }
    std::set<std::string> folders = folders_;
    for (const std::string& folder : folders_) folders.insert(parent_folder(folder));
    for (const std::string& folder : folders) sync_folder(folder);
    paths_.clear();
    folders_.clear();
}

}  // namespace windrow::review
