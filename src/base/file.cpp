#include "base/file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <mutex>

#include "base/error.h"
#include "base/retry.h"
#include "base/shared_files.h"

namespace windrow::inline base {
namespace fs = std::filesystem;
namespace {

void check(const std::error_code& error, std::string_view action, std::string_view path) {
    if (!error) return;
    errno = error.value();
    throw SystemError(action, path);
}

std::string or_temporary(const std::string& folder) {
    return folder.empty() ? fs::temp_directory_path().native() : folder;
}

/// NFS and FUSE give such a name to a file that is removed while it is open, and remove it once it is closed.
bool is_kept_while_open(std::string_view name) {
    return name.starts_with(".nfs") || name.starts_with(".fuse_hidden");
}

/// Returns false if a file that is still open keeps `path` from going.
bool remove_unless_open(const std::string& path) {
    if (::unlink(path.c_str()) == 0 || is_absence(errno)) return true;
    if (errno == EBUSY && is_kept_while_open(base_name(path))) return false;
    if (errno != EISDIR) throw SystemError("remove", path);

    bool holds_open_file = false;
    int failure = 0;
    const bool has_ended = look_again_until(path, Patience::brief, [&] {
        for (const std::string& name : list_folder(path)) {
            // After a failure, this node may have cached that the name is missing.
            if (failure != 0) revalidate(join_path(path, name));
            holds_open_file |= !remove_unless_open(join_path(path, name));
        }
        if (::rmdir(path.c_str()) == 0 || is_absence(errno)) return true;
        if ((failure = errno) != ENOTEMPTY && failure != EEXIST) throw SystemError("remove", path);
        holds_open_file |= std::ranges::any_of(list_folder(path), is_kept_while_open);
        return holds_open_file;
    });
    errno = failure;
    if (!has_ended) throw SystemError("remove", path);
    return !holds_open_file;
}

}  // namespace

File& File::operator=(File&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    std::swap(path_, other.path_);
    return *this;
}

File::~File() {
    if (is_open()) ::close(descriptor_);
}

File File::open(const std::string& path, int flags) {
    const int descriptor = ::open(path.c_str(), flags | O_CLOEXEC, 0666);
    if (descriptor < 0) throw SystemError((flags & O_CREAT) != 0 ? "create" : "open", path);
    return {descriptor, path};
}

File File::open_to_read(const std::string& path) {
    return open(path, O_RDONLY);
}

File File::create(const std::string& path) {
    return open(path, O_RDWR | O_CREAT | O_TRUNC);
}

File File::create_unnamed(const std::string& folder) {
    // Network file systems lack O_TMPFILE.
    std::string path = join_path(or_temporary(folder), "spool-XXXXXX");
    const int descriptor = ::mkostemp(path.data(), O_CLOEXEC);
    if (descriptor < 0) throw SystemError("create a file in", parent_folder(path));
    File file(descriptor, path);
    if (!retry_storage([&] { return ::unlink(path.c_str()) == 0 || errno == ENOENT; }))
        throw SystemError("remove", path);
    return file;
}

size_t File::read_at(uint64_t offset, std::span<char> buffer) const {
    size_t done = 0;
    while (done < buffer.size()) {
        ssize_t got = 0;
        retry_storage([&] {
            got = ::pread(descriptor_, buffer.data() + done, buffer.size() - done,
                          static_cast<off_t>(offset + done));
            return got >= 0;
        });
        if (got == 0) break;
        if (got < 0 && errno != EINTR) throw SystemError("read", path_);
        if (got > 0) done += got;
    }
    return done;
}

void File::write_at(uint64_t offset, std::string_view bytes) const {
    while (!bytes.empty()) {
        const ssize_t put = ::pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
        if (put < 0 && errno == EINTR) continue;
        if (put < 0) throw SystemError("write", path_);
        bytes.remove_prefix(put);
        offset += put;
    }
}

void File::write_behind(uint64_t offset, std::string_view bytes) const {
    write_at(offset, bytes);
    // Only a hint: sync() reports any failure.
    ::sync_file_range(descriptor_, static_cast<off_t>(offset), static_cast<off_t>(bytes.size()),
                      SYNC_FILE_RANGE_WRITE);
}

void File::write_directly(uint64_t offset, std::string_view bytes) const {
    // Two threads may share a descriptor, and with it the flag.
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    ::fcntl(descriptor_, F_SETFL, O_DIRECT);
    const ssize_t put = ::pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    const int error = put < 0 ? errno : 0;
    ::fcntl(descriptor_, F_SETFL, 0);
    // Each file system has its own rule of alignment, which a file's last bytes need not meet.
    if ((errno = error) != 0 && error != EINVAL && error != EINTR) throw SystemError("write", path_);
    const size_t done = std::max<ssize_t>(put, 0);
    write_at(offset + done, bytes.substr(done));
}

uint64_t File::forget(uint64_t begin, uint64_t end) const {
    // The cache frees only whole groups of pages, which are aligned and no larger than this.
    constexpr uint64_t step = uint64_t{2} << 20;
    end = end / step * step;
    if (end <= begin) return begin;
    ::posix_fadvise(descriptor_, static_cast<off_t>(begin), static_cast<off_t>(end - begin),
                    POSIX_FADV_DONTNEED);
    return end;
}

void File::sync() const {
    if (::fsync(descriptor_) != 0) throw SystemError("write", path_);
}

void File::close() {
    // Linux frees the descriptor whatever close returns, so EINTR is no reason to call it again.
    if (::close(std::exchange(descriptor_, -1)) != 0 && errno != EINTR) throw SystemError("write", path_);
}

void File::finish() {
    sync();
    close();
}

uint64_t File::size() const {
    struct stat status {};
    if (::fstat(descriptor_, &status) != 0) throw SystemError("examine", path_);
    return status.st_size;
}

MappedFile::MappedFile(const std::string& path) {
    const File file = File::open_to_read(path);
    const uint64_t size = file.size();
    if (size == 0) return;
    const void* start = ::mmap(nullptr, size, PROT_READ, MAP_SHARED, file.descriptor(), 0);
    if (start == MAP_FAILED) throw SystemError("map", path);
    bytes_ = {static_cast<const char*>(start), size};
}

MappedFile::~MappedFile() {
    if (!bytes_.empty()) ::munmap(const_cast<char*>(bytes_.data()), bytes_.size());
}

TemporaryFolder::TemporaryFolder(const std::string& parent)
    : path_(join_path(or_temporary(parent), "windrow-XXXXXX")) {
    if (::mkdtemp(path_.data()) == nullptr) throw SystemError("create", path_);
}

TemporaryFolder::~TemporaryFolder() {
    try {
        remove_tree(path_);
    } catch (const SystemError&) {
        // A destructor cannot report it, and the work is done.
    }
}

std::string TemporaryFolder::operator/(std::string_view name) const {
    return join_path(path_, name);
}

std::string read_file(const std::string& path) {
    const File file = File::open_to_read(path);
    std::string bytes(file.size(), '\0');
    bytes.resize(file.read_at(0, bytes));
    return bytes;
}

void write_file(const std::string& path, std::string_view bytes) {
    File file = File::create(path);
    file.write_at(0, bytes);
    file.close();
}

void replace_file(const std::string& path, std::string_view bytes) {
    File file = File::create(path + ".new");
    file.write_at(0, bytes);
    file.finish();
    publish_file(file.path(), path);
}

void publish_file(const std::string& from, const std::string& to) {
    if (::rename(from.c_str(), to.c_str()) != 0) throw SystemError("write", to);
    sync_folder(parent_folder(to));
}

void sync_folder(const std::string& path) {
    const File folder = File::open(path, O_RDONLY | O_DIRECTORY);
    // EINVAL: this file system has nothing to sync for a folder.
    if (::fsync(folder.descriptor()) != 0 && errno != EINVAL) throw SystemError("write", path);
}

bool path_exists(const std::string& path) {
    struct stat status {};
    if (::lstat(path.c_str(), &status) == 0) return true;
    if (errno == ENOENT || errno == ENOTDIR) return false;
    throw SystemError("examine", path);
}

void make_folders(const std::string& path) {
    // Another node may have made or removed the folder, which this one can be slow to see.
    int failure = 0;
    const auto has_answer = [&] {
        std::error_code ignored;
        if (fs::is_directory(path, ignored)) return failure = 0, true;
        if (parent_folder(path) != path) make_folders(parent_folder(path));
        failure = ::mkdir(path.c_str(), 0777) == 0 ? 0 : errno;
        if (failure != EEXIST) return failure == ENOTDIR || !is_absence(failure);
        const fs::file_status found = fs::symlink_status(path, ignored);
        failure = fs::is_directory(path, ignored) ? 0 : ENOTDIR;
        return failure == 0 || (fs::exists(found) && !fs::is_directory(found));
    };
    look_again_until(path, Patience::full, has_answer);
    if ((errno = failure) != 0) throw SystemError("create", path);
}

void remove_tree(const std::string& path) {
    remove_unless_open(path);
}

std::vector<std::string> list_folder(const std::string& path) {
    std::vector<std::string> names;
    std::error_code error;
    for (fs::directory_iterator entry(path, error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
        names.push_back(entry->path().filename());
    }
    if (error != std::errc::no_such_file_or_directory) check(error, "list", path);
    std::sort(names.begin(), names.end());
    return names;
}

std::string canonical_path(const std::string& path) {
    std::error_code error;
    std::string canonical = fs::weakly_canonical(fs::current_path() / path, error);
    check(error, "find", path);
    if (canonical.size() > 1 && canonical.back() == '/') canonical.pop_back();
    return canonical;
}

std::string join_path(std::string_view folder, std::string_view name) {
    std::string path(folder);
    if (!path.ends_with('/')) path += '/';
    return path += name;
}

std::string parent_folder(std::string_view path) {
    while (path.size() > 1 && path.back() == '/') path.remove_suffix(1);
    const size_t slash = path.rfind('/');
    return slash == std::string_view::npos ? "." : std::string(path.substr(0, std::max<size_t>(slash, 1)));
}

std::string_view base_name(std::string_view path) {
    return path.substr(path.rfind('/') + 1);
}

bool is_within(std::string_view path, std::string_view folder) {
    return path.starts_with(folder) &&
           (path.size() == folder.size() || folder.ends_with('/') || path[folder.size()] == '/');
}

std::string sibling_program(std::string_view name) {
    return fs::read_symlink("/proc/self/exe").replace_filename(name);
}

}  // namespace windrow::inline base
