// The read guard is preloaded into each parser and into the programs that it runs. Libewf, 7z and
// others read files themselves, and none of them tells a failed read from a damaged document. So the
// guard stands in for the C library's calls that open, examine and read files. It repeats a call that storage
// has failed, and if the failure lasts it ends the parser, as model/fault_note.h describes.

#include <dlfcn.h>

#include <cstring>

#include "base/retry.h"
#include "model/fault_note.h"

namespace windrow::extract {
namespace {

using Path = std::array<char, PATH_MAX>;

/// Links are followed, because programs reach a source through /proc or through a link in scratch.
Path path_of(const char* given) {
    constexpr int most_links = 4;
    Path path{};
    std::snprintf(path.data(), path.size(), "%s", given);
    for (int link = 0; link < most_links; ++link) {
        const Path target = target_of_link(path.data());
        if (target[0] != '/') break;
        path = target;
    }
    return path;
}

Path path_of(int descriptor) {
    return path_of_descriptor(descriptor);
}

Path path_of(FILE* stream) {
    return path_of_descriptor(::fileno(stream));
}

/// Pipes, sockets and terminals fail for reasons of their own.
bool is_stored_file(std::string_view path) {
    return path.starts_with('/') && !path.starts_with("/proc/") && !path.starts_with("/sys/") &&
           (!path.starts_with("/dev/") || path.starts_with("/dev/shm/"));
}

/// A file that is open can still be refused or removed by its server, which no retry would mend.
bool is_lost_while_open(int code) {
    return code == EACCES || code == EPERM || code == EKEYEXPIRED || code == ENOENT || code == EBADFD ||
           code == EBADMSG || code == EUCLEAN;
}

/// `subject` is the path, descriptor or stream that the call is about.
template <class Subject, class Call>
void guard(Subject subject, Call succeeds) {
    if (succeeds()) return;
    int code = errno;
    const auto is_fault = [&] {
        return is_storage_failure(code) ||
               (!std::is_same_v<Subject, const char*> && is_lost_while_open(code));
    };
    if (is_fault()) {
        if (const Path path = path_of(subject); is_stored_file(path.data())) {
            if (retry_storage(succeeds)) return;
            code = errno;
            if (is_fault()) end_parser_for_fault(FaultNote::Kind::read, ::strerrordesc_np(code), path.data());
        }
    }
    errno = code;
}

template <class Subject, class Result, class... Parameters, class... Arguments>
Result call_guarded(Subject subject, Result (*function)(Parameters...), Arguments... arguments) {
    Result result{};
    guard(subject, [&] {
        result = function(arguments...);
        if constexpr (std::is_pointer_v<Result>) {
            return result != nullptr;
        } else {
            return result >= 0;
        }
    });
    return result;
}

/// `open` takes its mode as a variable argument, and must be called as such a function.
int open_guarded(void* function, const char* path, int flags, mode_t mode) {
    int descriptor = -1;
    guard(path, [&] {
        return (descriptor = reinterpret_cast<int (*)(const char*, int, ...)>(function)(path, flags, mode)) >=
               0;
    });
    return descriptor;
}

/// A repeated read goes on from the last byte that came, which need not end an element.
size_t fread_guarded(void* buffer, size_t size, size_t count, FILE* stream) {
    if (size == 0) return 0;
    size_t done = 0;
    bool is_repeat = false;
    guard(stream, [&] {
        if (is_repeat) ::clearerr(stream);
        is_repeat = true;
        ::flockfile(stream);
        done += (::fread_unlocked)(static_cast<char*>(buffer) + done, 1, size * count - done, stream);
        ::funlockfile(stream);
        return done == size * count || ::feof(stream) != 0;
    });
    return done / size;
}

}  // namespace

// The stand-ins get their symbols from `asm`, so they do not clash with the C library's declarations.
#define STAND_IN(Result, name, parameters)                                                      \
    extern "C" [[gnu::visibility("default")]] Result stand_in_for_##name parameters asm(#name); \
    Result stand_in_for_##name parameters

#define GUARD(Result, name, parameters, subject, ...)                                    \
    STAND_IN(Result, name, parameters) {                                                 \
        static const auto real =                                                         \
            reinterpret_cast<decltype(&stand_in_for_##name)>(::dlsym(RTLD_NEXT, #name)); \
        return call_guarded(subject, real, subject, __VA_ARGS__);                        \
    }

#define GUARD_OPEN(name)                                              \
    STAND_IN(int, name, (const char* path, int flags, mode_t mode)) { \
        static void* const real = ::dlsym(RTLD_NEXT, #name);          \
        return open_guarded(real, path, flags, mode);                 \
    }

// clang-format off
// NOLINTBEGIN(readability-identifier-naming)
GUARD_OPEN(open)
GUARD_OPEN(open64)
GUARD(int, __open_2, (const char* path, int flags), path, flags)
GUARD(int, __open64_2, (const char* path, int flags), path, flags)
GUARD(FILE*, fopen, (const char* path, const char* mode), path, mode)
GUARD(FILE*, fopen64, (const char* path, const char* mode), path, mode)

GUARD(int, access, (const char* path, int mode), path, mode)
GUARD(int, stat, (const char* path, void* status), path, status)
GUARD(int, stat64, (const char* path, void* status), path, status)
GUARD(int, lstat, (const char* path, void* status), path, status)
GUARD(int, lstat64, (const char* path, void* status), path, status)
GUARD(int, fstat, (int file, void* status), file, status)
GUARD(int, fstat64, (int file, void* status), file, status)
GUARD(int, fseek, (FILE* stream, long offset, int origin), stream, offset, origin)
GUARD(int, fseeko, (FILE* stream, off_t offset, int origin), stream, offset, origin)
GUARD(int, fseeko64, (FILE* stream, off64_t offset, int origin), stream, offset, origin)
GUARD(off_t, lseek, (int file, off_t offset, int origin), file, offset, origin)
GUARD(off64_t, lseek64, (int file, off64_t offset, int origin), file, offset, origin)

GUARD(ssize_t, read, (int file, void* buffer, size_t size), file, buffer, size)
GUARD(ssize_t, __read_chk, (int file, void* buffer, size_t size, size_t room), file, buffer, size, room)
GUARD(ssize_t, pread, (int file, void* buffer, size_t size, off_t offset), file, buffer, size, offset)
GUARD(ssize_t, pread64, (int file, void* buffer, size_t size, off64_t offset), file, buffer, size, offset)

STAND_IN(size_t, fread, (void* buffer, size_t size, size_t count, FILE* stream)) {
    return fread_guarded(buffer, size, count, stream);
}

STAND_IN(size_t, __fread_chk, (void* buffer, size_t room, size_t size, size_t count, FILE* stream)) {
    if (size > 0 && count > room / size) std::abort();
    return fread_guarded(buffer, size, count, stream);
}
// NOLINTEND(readability-identifier-naming)
// clang-format on

}  // namespace windrow::extract
