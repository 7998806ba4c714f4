// A FUSE file system that shows one folder at several mount points, as a network file system shows it to
// several nodes, and that injects faults. tests/system/faulty_fs.py starts it and describes its behaviour.
//
//     faulty-fs FOLDER CACHE_SECONDS nfs|stale MOUNT_POINT...
//
// It answers each line of standard input (see fault_rules.h) with a number, and unmounts when the input ends.
// The kernel does the caching, and keeps locks within a mount because no lock operation is implemented here.

#define FUSE_USE_VERSION 312

#include <dirent.h>
#include <fuse_lowlevel.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <thread>
#include <utility>
#include <vector>

#include "fault_rules.h"

namespace {

using namespace std::chrono_literals;

std::string backing_folder;
double cache_seconds = 0;
bool keeps_nfs_files = false;
FaultRules rules;

/// A file or folder that one mount knows. Its address is its FUSE inode number.
struct Inode {
    /// Opened with O_PATH, so a cached name still leads to a file that another node has replaced.
    int descriptor = -1;
    ino_t number = 0;
    uint64_t lookups = 0;
    int opens = 0;
    bool was_unlinked_here = false;
    /// Its .nfs name in the backing folder, while it is unlinked and open.
    std::string nfs_path;

    std::string link() const { return "/proc/self/fd/" + std::to_string(descriptor); }
};

struct Mount {
    int node = 0;
    Inode root;
    std::mutex mutex;
    std::map<ino_t, Inode> inodes;
};

struct OpenFile {
    int descriptor = -1;
    /// The size to which a failed close cuts the file.
    off_t safe_size = 0;
    std::atomic<bool> is_dirty = false;
    /// Every copy of the descriptor reports a failed close, so that a child process cannot swallow it.
    std::atomic<int> close_error = 0;
};

using Listing = std::vector<dirent>;

/// Throws errno if a system call has failed. The request is then answered with it.
template <class Result>
Result checked(Result result) {
    if (result < 0) throw int{errno};
    return result;
}

struct stat status_of(int descriptor) {
    struct stat status {};
    checked(::fstat(descriptor, &status));
    return status;
}

std::string backing_path(const Inode& inode) {
    constexpr std::string_view mark = " (deleted)";
    std::string path = std::filesystem::read_symlink(inode.link());
    if (path.ends_with(mark)) path.resize(path.size() - mark.size());
    return path;
}

bool is_being_killed(pid_t thread) {
    std::ifstream status("/proc/" + std::to_string(thread) + "/status");
    uint64_t pending = 0;
    for (std::string word; status >> word;) {
        if (word == "SigPnd:") status >> std::hex >> pending;
    }
    return (pending >> (SIGKILL - 1) & 1) != 0;
}

/// One request of the kernel. Each public function is the FUSE operation of its name.
class Request {
  public:
    explicit Request(fuse_req_t request)
        : request_(request), mount_(*static_cast<Mount*>(fuse_req_userdata(request))) {}

    void lookup(fuse_ino_t parent, const char* name) {
        inject("stat", path_of(parent, name));
        const int descriptor = ::openat(folder(parent), name, O_PATH | O_NOFOLLOW);
        // An entry without an inode makes the kernel remember that the name is missing.
        const fuse_entry_param missing{.entry_timeout = cache_seconds};
        const fuse_entry_param entry =
            descriptor < 0 && errno == ENOENT ? missing : enter(checked(descriptor));
        fuse_reply_entry(request_, &entry);
    }

    void forget(fuse_ino_t id, uint64_t lookups) {
        const std::lock_guard lock(mount_.mutex);
        if (Inode& known = inode(id); id != FUSE_ROOT_ID && (known.lookups -= lookups) == 0) {
            ::close(known.descriptor);
            mount_.inodes.erase(ino_t{known.number});
        }
        fuse_reply_none(request_);
    }

    void getattr(fuse_ino_t id, fuse_file_info*) {
        inject("stat", path_of(id));
        reply_with_status(id);
    }

    void setattr(fuse_ino_t id, struct stat* wanted, int which, fuse_file_info*) {
        const std::string link = inode(id).link();
        const auto has = [&](int bit) { return (which & bit) != 0; };
        if (has(FUSE_SET_ATTR_MODE)) checked(::chmod(link.c_str(), wanted->st_mode));
        if (has(FUSE_SET_ATTR_UID)) checked(::chown(link.c_str(), wanted->st_uid, -1));
        if (has(FUSE_SET_ATTR_GID)) checked(::chown(link.c_str(), -1, wanted->st_gid));
        if (has(FUSE_SET_ATTR_SIZE)) checked(::truncate(link.c_str(), wanted->st_size));
        const timespec unchanged{0, UTIME_OMIT};
        const timespec times[] = {has(FUSE_SET_ATTR_ATIME) ? wanted->st_atim : unchanged,
                                  has(FUSE_SET_ATTR_MTIME) ? wanted->st_mtim : unchanged};
        checked(::utimensat(AT_FDCWD, link.c_str(), times, 0));
        reply_with_status(id);
    }

    void readlink(fuse_ino_t id) {
        std::string target(PATH_MAX, '\0');
        checked(::readlinkat(inode(id).descriptor, "", target.data(), target.size()));
        fuse_reply_readlink(request_, target.c_str());
    }

    void mkdir(fuse_ino_t parent, const char* name, mode_t mode) {
        inject("mkdir", path_of(parent, name));
        checked(::mkdirat(folder(parent), name, mode));
        give_to_caller(parent, name);
        reply_with_entry(parent, name);
    }

    void symlink(const char* target, fuse_ino_t parent, const char* name) {
        checked(::symlinkat(target, folder(parent), name));
        reply_with_entry(parent, name);
    }

    void link(fuse_ino_t id, fuse_ino_t parent, const char* name) {
        checked(::linkat(inode(id).descriptor, "", folder(parent), name, AT_EMPTY_PATH));
        reply_with_entry(parent, name);
    }

    void unlink(fuse_ino_t parent, const char* name) {
        inject("unlink", path_of(parent, name));
        prepare_removal(parent, name);
        checked(::unlinkat(folder(parent), name, 0));
        succeed();
    }

    void rmdir(fuse_ino_t parent, const char* name) {
        inject("unlink", path_of(parent, name));
        checked(::unlinkat(folder(parent), name, AT_REMOVEDIR));
        succeed();
    }

    void rename(fuse_ino_t parent, const char* name, fuse_ino_t new_parent, const char* new_name,
                unsigned flags) {
        // NFS has neither RENAME_NOREPLACE nor RENAME_EXCHANGE.
        if (flags != 0) throw EINVAL;
        inject("rename", path_of(new_parent, new_name));
        prepare_removal(new_parent, new_name);
        checked(::renameat(folder(parent), name, folder(new_parent), new_name));
        succeed();
    }

    void open(fuse_ino_t id, fuse_file_info* info) {
        inject("open", path_of(id));
        const Inode& file = inode(id);
        if (!keeps_nfs_files && file.was_unlinked_here && status_of(file.descriptor).st_nlink == 0)
            throw ESTALE;
        hold(id, checked(::open(file.link().c_str(), info->flags & ~(O_NOFOLLOW | O_DIRECT))), info);
        fuse_reply_open(request_, info);
    }

    void create(fuse_ino_t parent, const char* name, mode_t mode, fuse_file_info* info) {
        inject("open", path_of(parent, name));
        const int descriptor = checked(::openat(folder(parent), name, info->flags & ~O_DIRECT, mode));
        give_to_caller(parent, name);
        const fuse_entry_param entry = enter(checked(::open(Inode{descriptor}.link().c_str(), O_PATH)));
        hold(entry.ino, descriptor, info);
        fuse_reply_create(request_, &entry, info);
    }

    void read(fuse_ino_t id, size_t size, off_t offset, fuse_file_info* info) {
        inject("read", path_of(id), offset, size);
        std::string bytes(size, '\0');
        bytes.resize(checked(::pread(file_of(info).descriptor, bytes.data(), size, offset)));
        fuse_reply_buf(request_, bytes.data(), bytes.size());
    }

    void write(fuse_ino_t id, const char* bytes, size_t size, off_t offset, fuse_file_info* info) {
        inject("write", path_of(id), offset, size);
        file_of(info).is_dirty = true;
        fuse_reply_write(request_, checked(::pwrite(file_of(info).descriptor, bytes, size, offset)));
    }

    /// The kernel calls this for each close of a descriptor.
    void flush(fuse_ino_t id, fuse_file_info* info) {
        OpenFile& file = file_of(info);
        try {
            if (file.is_dirty.exchange(false)) inject("close", path_of(id));
            file.safe_size = status_of(file.descriptor).st_size;
        } catch (int error) {
            file.close_error = error;
            checked(::ftruncate(file.descriptor, file.safe_size));
        }
        fuse_reply_err(request_, file.close_error);
    }

    void release(fuse_ino_t id, fuse_file_info* info) {
        ::close(file_of(info).descriptor);
        delete &file_of(info);
        const std::lock_guard lock(mount_.mutex);
        if (Inode& file = inode(id); --file.opens == 0 && !file.nfs_path.empty())
            ::unlink(std::exchange(file.nfs_path, {}).c_str());
        succeed();
    }

    /// Nothing is really synced, because no test cuts the power.
    void fsync(fuse_ino_t id, int, fuse_file_info* info) {
        inject("fsync", path_of(id));
        fuse_reply_err(request_, file_of(info).close_error);
    }

    void fsyncdir(fuse_ino_t id, int, fuse_file_info*) {
        inject("fsync", path_of(id));
        succeed();
    }

    void opendir(fuse_ino_t id, fuse_file_info* info) {
        inject("open", path_of(id));
        DIR* stream = ::fdopendir(checked(::openat(folder(id), ".", O_RDONLY | O_DIRECTORY)));
        auto* listing = new Listing;
        while (const dirent* entry = ::readdir(stream)) {
            dirent& copy = listing->emplace_back(dirent{.d_ino = entry->d_ino, .d_type = entry->d_type});
            std::string_view(entry->d_name).copy(copy.d_name, sizeof copy.d_name - 1);
        }
        ::closedir(stream);
        info->fh = reinterpret_cast<uint64_t>(listing);
        fuse_reply_open(request_, info);
    }

    void readdir(fuse_ino_t id, size_t size, off_t offset, fuse_file_info* info) {
        // Few, so that the listing of a small folder can fail halfway.
        constexpr size_t entries_per_call = 8;
        inject("readdir", path_of(id), offset, entries_per_call);
        const Listing& listing = *reinterpret_cast<Listing*>(info->fh);
        std::string bytes(size, '\0');
        size_t used = 0;
        for (size_t at = offset; at < std::min(listing.size(), offset + entries_per_call); ++at) {
            struct stat status {};
            status.st_ino = listing[at].d_ino;
            status.st_mode = DTTOIF(listing[at].d_type);
            const size_t needed = fuse_add_direntry(request_, &bytes[used], size - used, listing[at].d_name,
                                                    &status, static_cast<off_t>(at + 1));
            if (needed > size - used) break;
            used += needed;
        }
        fuse_reply_buf(request_, bytes.data(), used);
    }

    void releasedir(fuse_ino_t, fuse_file_info* info) {
        delete reinterpret_cast<Listing*>(info->fh);
        succeed();
    }

    void statfs(fuse_ino_t id) {
        struct statvfs status {};
        checked(::fstatvfs(inode(id).descriptor, &status));
        fuse_reply_statfs(request_, &status);
    }

  private:
    Inode& inode(fuse_ino_t id) { return id == FUSE_ROOT_ID ? mount_.root : *reinterpret_cast<Inode*>(id); }
    static OpenFile& file_of(fuse_file_info* info) { return *reinterpret_cast<OpenFile*>(info->fh); }

    /// The descriptor of a folder. If another node has removed it, ESTALE makes the kernel look it up again.
    int folder(fuse_ino_t id) {
        if (status_of(inode(id).descriptor).st_nlink == 0) throw ESTALE;
        return inode(id).descriptor;
    }

    /// As rules see it: relative to the mount point.
    std::string path_of(fuse_ino_t id, const char* name = nullptr) {
        std::string path = backing_path(inode(id));
        if (name != nullptr) path += std::string("/") + name;
        return path.erase(0, backing_folder.size() + 1);
    }

    void inject(std::string_view operation, const std::string& path, off_t offset = 0, size_t size = 0) {
        const auto* rule = rules.fire(operation, mount_.node, fuse_req_ctx(request_)->pid, path, offset,
                                      static_cast<int64_t>(size));
        if (rule == nullptr) return;
        const auto end = std::chrono::steady_clock::now() + rule->stall * 1s;
        while (std::chrono::steady_clock::now() < end && !rules.is_lifted(*rule)) {
            // As on a hard NFS mount, only a fatal signal ends the wait.
            if (fuse_req_interrupted(request_) != 0 && is_being_killed(fuse_req_ctx(request_)->pid))
                throw EINTR;
            std::this_thread::sleep_for(10ms);
        }
        if (rule->error != 0) throw int{rule->error};
    }

    /// Takes over an O_PATH descriptor, and counts one lookup of its file.
    fuse_entry_param enter(int descriptor) {
        const struct stat status = status_of(descriptor);
        const std::lock_guard lock(mount_.mutex);
        const auto [place, is_new] =
            mount_.inodes.try_emplace(status.st_ino, Inode{descriptor, status.st_ino});
        if (!is_new) ::close(descriptor);
        ++place->second.lookups;
        return {reinterpret_cast<fuse_ino_t>(&place->second), 0, status, cache_seconds, cache_seconds};
    }

    void hold(fuse_ino_t id, int descriptor, fuse_file_info* info) {
        info->fh = reinterpret_cast<uint64_t>(new OpenFile{descriptor, status_of(descriptor).st_size});
        info->direct_io = rules.is_uncached(mount_.node, path_of(id));
        const std::lock_guard lock(mount_.mutex);
        ++inode(id).opens;
    }

    /// Before a name goes: if this node has the file open, NFS keeps it under a hidden name.
    void prepare_removal(fuse_ino_t parent, const char* name) {
        struct stat status {};
        if (::fstatat(folder(parent), name, &status, AT_SYMLINK_NOFOLLOW) != 0) return;
        if (std::string_view(name).starts_with(".nfs")) throw EBUSY;
        // The kernel reports a file's last close in the background, so that report may still be on its way.
        for (int patience = keeps_nfs_files ? 25 : 0;; --patience, std::this_thread::sleep_for(2ms)) {
            const std::lock_guard lock(mount_.mutex);
            const auto place = mount_.inodes.find(status.st_ino);
            if (place == mount_.inodes.end() || place->second.opens == 0) return;
            if (patience > 0) continue;
            Inode& file = place->second;
            file.was_unlinked_here = true;
            if (!keeps_nfs_files || !file.nfs_path.empty()) return;
            file.nfs_path = backing_path(inode(parent)) + "/.nfs" + std::to_string(status.st_ino);
            checked(::linkat(folder(parent), name, AT_FDCWD, file.nfs_path.c_str(), 0));
            return;
        }
    }

    void give_to_caller(fuse_ino_t parent, const char* name) {
        const fuse_ctx* caller = fuse_req_ctx(request_);
        if (caller->uid != 0) checked(::fchownat(folder(parent), name, caller->uid, caller->gid, 0));
    }

    void reply_with_entry(fuse_ino_t parent, const char* name) {
        const fuse_entry_param entry = enter(checked(::openat(folder(parent), name, O_PATH | O_NOFOLLOW)));
        fuse_reply_entry(request_, &entry);
    }

    void reply_with_status(fuse_ino_t id) {
        const struct stat status = status_of(inode(id).descriptor);
        fuse_reply_attr(request_, &status, cache_seconds);
    }

    void succeed() { fuse_reply_err(request_, 0); }

    fuse_req_t request_;
    Mount& mount_;
};

template <auto operation, class... Arguments>
void answer(fuse_req_t request, Arguments... arguments) {
    try {
        (Request(request).*operation)(arguments...);
    } catch (int error) {
        fuse_reply_err(request, error);
    }
}

const fuse_lowlevel_ops operations = {
    .lookup = answer<&Request::lookup>,
    .forget = answer<&Request::forget>,
    .getattr = answer<&Request::getattr>,
    .setattr = answer<&Request::setattr>,
    .readlink = answer<&Request::readlink>,
    .mkdir = answer<&Request::mkdir>,
    .unlink = answer<&Request::unlink>,
    .rmdir = answer<&Request::rmdir>,
    .symlink = answer<&Request::symlink>,
    .rename = answer<&Request::rename>,
    .link = answer<&Request::link>,
    .open = answer<&Request::open>,
    .read = answer<&Request::read>,
    .write = answer<&Request::write>,
    .flush = answer<&Request::flush>,
    .release = answer<&Request::release>,
    .fsync = answer<&Request::fsync>,
    .opendir = answer<&Request::opendir>,
    .readdir = answer<&Request::readdir>,
    .releasedir = answer<&Request::releasedir>,
    .fsyncdir = answer<&Request::fsyncdir>,
    .statfs = answer<&Request::statfs>,
    .create = answer<&Request::create>,
};

/// Mounts, and serves the mount on threads that live as long as the process.
bool start_mount(int node, const char* mount_point) {
    auto* mount = new Mount{node, {::open(backing_folder.c_str(), O_PATH)}};
    fuse_args arguments = FUSE_ARGS_INIT(0, nullptr);
    for (const char* word : {"faulty-fs", "-o", "allow_other,default_permissions,fsname=faulty-fs"})
        fuse_opt_add_arg(&arguments, word);
    fuse_session* session = fuse_session_new(&arguments, &operations, sizeof operations, mount);
    if (session == nullptr || fuse_session_mount(session, mount_point) != 0) return false;
    fuse_loop_config* config = fuse_loop_cfg_create();
    // Each stalled request holds a thread.
    fuse_loop_cfg_set_max_threads(config, 100);
    std::thread([=] { fuse_session_loop_mt(session, config); }).detach();
    return true;
}

}  // namespace

int main(int count, char** words) {
    if (count < 5) {
        std::cerr << "usage: faulty-fs FOLDER CACHE_SECONDS nfs|stale MOUNT_POINT...\n";
        return 2;
    }
    backing_folder = std::filesystem::canonical(words[1]);
    cache_seconds = std::stod(words[2]);
    keeps_nfs_files = std::string_view(words[3]) == "nfs";
    const std::vector<const char*> mount_points(words + 4, words + count);
    ::umask(0);
    std::signal(SIGPIPE, SIG_IGN);
    // Each file that a mount knows takes a descriptor.
    rlimit descriptors{};
    ::getrlimit(RLIMIT_NOFILE, &descriptors);
    descriptors.rlim_cur = descriptors.rlim_max;
    ::setrlimit(RLIMIT_NOFILE, &descriptors);

    size_t mounted = 0;
    while (mounted < mount_points.size() && start_mount(static_cast<int>(mounted), mount_points[mounted]))
        ++mounted;
    if (mounted == mount_points.size()) {
        std::cout << "ready" << std::endl;
        for (std::string line; std::getline(std::cin, line);) std::cout << rules.obey(line) << std::endl;
    }
    for (size_t node = 0; node < mounted; ++node) ::umount2(mount_points[node], MNT_DETACH);
    ::_exit(mounted == mount_points.size() ? 0 : 1);
}
