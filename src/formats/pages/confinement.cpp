#include "formats/pages/confinement.h"

#include <fcntl.h>
#include <link.h>
#include <linux/landlock.h>
#include <seccomp.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <memory>

#include "base/error.h"
#include "base/file.h"

namespace windrow::formats {
namespace {

void allow(const File& rules, const std::string& path, uint64_t access) {
    const File place(::open(path.c_str(), O_PATH | O_CLOEXEC), path);
    struct stat status {};
    if (!place.is_open() || ::fstat(place.descriptor(), &status) != 0) return;
    if (!S_ISDIR(status.st_mode)) access &= LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE;
    const landlock_path_beneath_attr rule{access, place.descriptor()};
    if (::syscall(SYS_landlock_add_rule, rules.descriptor(), LANDLOCK_RULE_PATH_BENEATH, &rule, 0) != 0)
        throw SystemError("let a renderer open", path);
}

bool forbid_other_files(const std::set<std::string>& readable, const std::set<std::string>& writable) {
    constexpr uint64_t reading = LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR;
    constexpr uint64_t writing = reading | LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_REMOVE_DIR |
                                 LANDLOCK_ACCESS_FS_REMOVE_FILE | LANDLOCK_ACCESS_FS_MAKE_DIR |
                                 LANDLOCK_ACCESS_FS_MAKE_REG;
    // All the rights of Landlock's first version, of which this is the last.
    const landlock_ruleset_attr all{2 * LANDLOCK_ACCESS_FS_MAKE_SYM - 1};
    const File rules(static_cast<int>(::syscall(SYS_landlock_create_ruleset, &all, sizeof all, 0)), {});
    // A container may refuse calls that it does not know.
    if (!rules.is_open() && (errno == ENOSYS || errno == EOPNOTSUPP || errno == EPERM)) return false;
    if (!rules.is_open()) throw SystemError("confine", "a renderer");
    for (const std::string& path : readable) allow(rules, path, reading);
    for (const std::string& path : writable) allow(rules, path, writing);
    if (::syscall(SYS_landlock_restrict_self, rules.descriptor(), 0) != 0)
        throw SystemError("confine", "a renderer");
    return true;
}

void forbid_sockets_and_programs() {
    const std::unique_ptr<void, void (*)(scmp_filter_ctx)> filter(seccomp_init(SCMP_ACT_ALLOW),
                                                                  seccomp_release);
    if (!filter) throw std::bad_alloc();
    const auto check = [](int result) {
        errno = -result;
        if (result != 0) throw SystemError("confine", "a renderer");
    };
    // An io_uring can open sockets too.
    for (const int call :
         {SCMP_SYS(socket), SCMP_SYS(connect), SCMP_SYS(io_uring_setup), SCMP_SYS(execve), SCMP_SYS(execveat),
          SCMP_SYS(ptrace), SCMP_SYS(process_vm_readv), SCMP_SYS(process_vm_writev)})
        check(seccomp_rule_add(filter.get(), SCMP_ACT_ERRNO(EACCES), call, 0));
    check(seccomp_load(filter.get()));
}

}  // namespace

std::set<std::string> system_paths() {
    std::set<std::string> paths = {"/dev/urandom",
                                   "/etc/fonts",
                                   "/etc/ld.so.cache",
                                   "/proc/cpuinfo",
                                   "/proc/self/maps",
                                   "/sys/devices/system/cpu",
                                   "/usr/lib",
                                   "/usr/lib64",
                                   "/usr/local/share/fonts",
                                   "/var/cache/fontconfig"};
    for (const char* name : {"fontconfig", "fonts", "hunspell", "hyphen", "icu", "liblangtag",
                             "libexttextcat", "libnumbertext", "zoneinfo"})
        paths.insert(join_path("/usr/share", name));
    // Libraries that are loaded later lie beside those that are loaded now.
    ::dl_iterate_phdr(
        [](dl_phdr_info* library, size_t /*size*/, void* found) {
            if (library->dlpi_name[0] == '/')
                static_cast<std::set<std::string>*>(found)->insert(parent_folder(library->dlpi_name));
            return 0;
        },
        &paths);
    return paths;
}

bool confine_renderer(const std::set<std::string>& readable, const std::set<std::string>& writable) {
    if (::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0) throw SystemError("confine", "a renderer");
    forbid_sockets_and_programs();
    return forbid_other_files(readable, writable);
}

}  // namespace windrow::formats
