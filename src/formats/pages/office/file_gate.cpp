#include "formats/pages/office/file_gate.h"

#include <dlfcn.h>
#include <fcntl.h>

#include <algorithm>
#include <cerrno>
#include <cstdarg>
#include <cstdio>
#include <vector>

#include "base/file.h"

namespace windrow::formats::office {
namespace {

/// Null while all may be opened.
const std::vector<std::string>* allowed = nullptr;

/// Sets errno if it may not.
bool may_open(const char* path, int folder = AT_FDCWD) noexcept {
    if (allowed == nullptr) return true;
    try {
        const bool is_in_folder = path[0] != '/' && folder != AT_FDCWD;
        const std::string real =
            canonical_path(is_in_folder ? "/proc/self/fd/" + std::to_string(folder) + '/' + path : path);
        if (std::ranges::any_of(*allowed, [&](const std::string& place) { return is_within(real, place); }))
            return true;
    } catch (const std::exception&) {
        // A path that cannot be resolved is refused.
    }
    errno = EACCES;
    return false;
}

int pass_open(int folder, const char* path, int flags, mode_t mode) {
    static const auto next =
        reinterpret_cast<int (*)(int, const char*, int, ...)>(::dlsym(RTLD_NEXT, "openat"));
    return may_open(path, folder) ? next(folder, path, flags, mode) : -1;
}

mode_t mode_among(va_list arguments, int flags) {
    return (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(arguments, mode_t) : 0;
}

}  // namespace

void open_only(const std::set<std::string>& paths) {
    // It is never freed, as threads may open files until the process has ended.
    auto* places = new std::vector<std::string>();
    for (const std::string& path : paths) places->push_back(canonical_path(path));
    allowed = places;
}

// These stand in for the C library's functions, under each name that those have.
// NOLINTBEGIN(cert-dcl50-cpp)
int gated_open(const char* path, int flags, ...) asm("open");
int gated_openat(int folder, const char* path, int flags, ...) asm("openat");
int gated_open_2(const char* path, int flags) asm("__open_2");
FILE* gated_fopen(const char* path, const char* mode) asm("fopen");
[[gnu::alias("open")]] int gated_open64(const char* path, int flags, ...) asm("open64");
[[gnu::alias("openat")]] int gated_openat64(int folder, const char* path, int flags, ...) asm("openat64");
[[gnu::alias("__open_2")]] int gated_open64_2(const char* path, int flags) asm("__open64_2");
[[gnu::alias("fopen")]] FILE* gated_fopen64(const char* path, const char* mode) asm("fopen64");

int gated_open(const char* path, int flags, ...) {
    va_list arguments;
    va_start(arguments, flags);
    const mode_t mode = mode_among(arguments, flags);
    va_end(arguments);
    return pass_open(AT_FDCWD, path, flags, mode);
}

int gated_openat(int folder, const char* path, int flags, ...) {
    va_list arguments;
    va_start(arguments, flags);
    const mode_t mode = mode_among(arguments, flags);
    va_end(arguments);
    return pass_open(folder, path, flags, mode);
}
// NOLINTEND(cert-dcl50-cpp)

int gated_open_2(const char* path, int flags) {
    return pass_open(AT_FDCWD, path, flags, 0);
}

FILE* gated_fopen(const char* path, const char* mode) {
    static const auto next =
        reinterpret_cast<FILE* (*)(const char*, const char*)>(::dlsym(RTLD_NEXT, "fopen"));
    return may_open(path) ? next(path, mode) : nullptr;
}

}  // namespace windrow::formats::office
