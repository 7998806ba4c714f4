#include "base/open_without_links.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"

namespace windrow::inline base {
namespace {

int open_strictly(const char* path, int flags) {
    open_how how{.flags = static_cast<unsigned>(flags | O_CLOEXEC), .resolve = RESOLVE_NO_SYMLINKS};
    return static_cast<int>(::syscall(SYS_openat2, AT_FDCWD, path, &how, sizeof how));
}

}  // namespace

int open_without_links(const std::string& path, int flags) {
    static const bool has_openat2 = File(open_strictly("/", O_PATH), {}).is_open();
    return has_openat2 ? open_strictly(path.c_str(), flags)
                       : ::open(path.c_str(), flags | O_NOFOLLOW | O_CLOEXEC);
}

}  // namespace windrow::inline base
