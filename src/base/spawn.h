#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"

// Starting other programs. No shell sees their arguments.
namespace windrow::inline base {

/// In place of a descriptor: /dev/null.
constexpr int no_descriptor = -1;

struct SpawnOptions {
    /// In place of this process's own.
    char* const* environment = nullptr;
    /// With default signals, in a session of its own, so that one signal reaches all that it starts.
    bool is_detached = false;
    /// The program leads a process group of its own, and is killed when the thread that started it ends. That
    /// takes a fork, which is slow in a large process. The options below need this one.
    bool dies_with_parent = false;
    /// The file to run, if that is not the first word. It is not looked for on the PATH.
    const char* path = nullptr;
    /// The last descriptor reads from a pipe, and the whole process group is killed when its writer closes.
    bool has_lifeline = false;
    /// Called in the new process, with errno set, if the file cannot be run. The process then exits with 127.
    void (*on_failure)(const char* path) = nullptr;
};

/// The first word is looked for on the PATH. The program has `descriptors` as its own from 0 up, and no
/// others. Throws SystemError.
pid_t spawn(const std::vector<std::string>& words, std::vector<int> descriptors,
            const SpawnOptions& options = {});

/// Replaces this process with a program. The first word is its path. Throws SystemError.
[[noreturn]] void become(const std::vector<std::string>& words);

/// Where a program lies, by its name or path; empty if nowhere. Relative folders on the PATH do not count.
std::string find_program(const std::string& name);

/// The strings as exec takes them, with a null at the end.
std::vector<char*> pointers_to(const std::vector<std::string>& strings);

/// A file that is only in memory, for a program's input or output.
File memory_file(std::string name, std::string_view bytes = {});

/// Another descriptor of the same open file.
File duplicate(const File& file);

/// How other processes open a file while this one holds it. It is for a file in memory or one that has a
/// name: a shared file system cannot reopen a file that has been unlinked.
std::string path_for_others(const File& file);

struct Pipe {
    Pipe();

    File reader;
    File writer;
};

}  // namespace windrow::inline base
