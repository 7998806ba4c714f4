#include "model/fresh_signature.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/retry.h"
#include "base/shared_files.h"

namespace windrow::inline model {
namespace {

bool examine(int folder, const char* name, int flags, struct statx& status) {
    const auto succeeds = [&](int sync) {
        return ::statx(folder, name, flags | sync | AT_NO_AUTOMOUNT, STATX_BASIC_STATS | STATX_BTIME,
                       &status) == 0;
    };
    // Linux before 4.11 has no way to ask the server.
    return retry_storage([&] { return succeeds(AT_STATX_FORCE_SYNC) || (errno == EINVAL && succeeds(0)); });
}

FileSignature signature_of(const struct statx& found) {
    struct stat status {};
    status.st_size = static_cast<off_t>(found.stx_size);
    status.st_mtim = {found.stx_mtime.tv_sec, found.stx_mtime.tv_nsec};
    status.st_ctim = {found.stx_ctime.tv_sec, found.stx_ctime.tv_nsec};
    status.st_mode = found.stx_mode;
    FileSignature signature = FileSignature::of(status);
    const auto if_kept = [&](unsigned bit, const statx_timestamp& time) {
        return (found.stx_mask & bit) != 0 ? time.tv_sec : 0;
    };
    signature.times = {if_kept(STATX_MTIME, found.stx_mtime), if_kept(STATX_BTIME, found.stx_btime),
                       if_kept(STATX_ATIME, found.stx_atime)};
    return signature;
}

}  // namespace

FileSignature fresh_signature(const File& file) {
    struct statx status {};
    if (!examine(file.descriptor(), "", AT_EMPTY_PATH, status)) throw SystemError("examine", file.path());
    return signature_of(status);
}

std::optional<FileSignature> fresh_signature(const std::string& path) {
    return fresh_signature(AT_FDCWD, path);
}

std::optional<FileSignature> fresh_signature(int folder, const std::string& path) {
    const char* name = folder == AT_FDCWD ? path.c_str() : base_name(path).data();
    struct statx status {};
    bool is_found = examine(folder, name, AT_SYMLINK_NOFOLLOW, status);
    // The client may have cached that the name is missing, or that it leads to a file that has been replaced.
    if (is_found ? status.stx_nlink == 0 : errno == ENOENT) {
        if (is_on_shared_file_system(path)) revalidate(path);
        is_found = examine(folder, name, AT_SYMLINK_NOFOLLOW, status);
    }
    return is_found ? std::optional(signature_of(status)) : std::nullopt;
}

}  // namespace windrow::inline model
