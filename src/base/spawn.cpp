#include "base/spawn.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cassert>
#include <cerrno>
#include <csignal>
#include <cstdlib>

#include "base/error.h"
#include "base/retry.h"

namespace windrow::inline base {
namespace {

/// posix_spawn cannot ask for a signal at the parent's death. No descriptor may be the number of another.
pid_t fork_and_exec(const std::vector<std::string>& words, const std::vector<int>& descriptors,
                    const SpawnOptions& options) {
    constexpr int cannot_start = 127;
    const std::vector<char*> arguments = pointers_to(words);
    const pid_t parent = ::getpid();
    const pid_t process = ::fork();
    if (process < 0) throw SystemError("start", words[0]);
    if (process > 0) return process;

    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (::getppid() != parent || (options.is_detached ? ::setsid() : ::setpgid(0, 0)) < 0)
        ::_exit(cannot_start);
    if (options.has_lifeline) {
        // The signal above reaches no grandchild, but this one goes to the whole group.
        ::fcntl(descriptors.back(), F_SETOWN, -::getpid());
        ::fcntl(descriptors.back(), F_SETSIG, SIGKILL);
        ::fcntl(descriptors.back(), F_SETFL, O_ASYNC);
    }
    const int count = static_cast<int>(descriptors.size());
    for (int number = 0; number < count; ++number) {
        const int given = descriptors[number] == no_descriptor ? ::open("/dev/null", O_RDWR | O_CLOEXEC)
                                                               : descriptors[number];
        if (::dup2(given, number) < 0 || ::fcntl(number, F_SETFD, 0) < 0) ::_exit(cannot_start);
    }
    ::closefrom(count);
    for (int signal = 1; options.is_detached && signal < SIGSYS; ++signal) std::signal(signal, SIG_DFL);
    const char* path = options.path != nullptr ? options.path : arguments[0];
    char* const* environment = options.environment != nullptr ? options.environment : environ;
    retry_storage([&] { return ::execve(path, arguments.data(), environment) == 0; });
    if (options.on_failure != nullptr) options.on_failure(path);
    ::_exit(cannot_start);
}

}  // namespace

pid_t spawn(const std::vector<std::string>& words, std::vector<int> descriptors,
            const SpawnOptions& options) {
    assert(options.dies_with_parent ||
           (options.path == nullptr && !options.has_lifeline && options.on_failure == nullptr));
    const int count = static_cast<int>(descriptors.size());
    // So that placing one cannot overwrite another.
    std::vector<File> raised;
    for (int number = 0; number < count; ++number) {
        int& descriptor = descriptors[number];
        if (descriptor == no_descriptor || descriptor == number || descriptor >= count) continue;
        descriptor = raised.emplace_back(::fcntl(descriptor, F_DUPFD_CLOEXEC, count), words[0]).descriptor();
        if (descriptor < 0) throw SystemError("start", words[0]);
    }
    if (options.dies_with_parent) return fork_and_exec(words, descriptors, options);

    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    for (int number = 0; number < count; ++number) {
        if (descriptors[number] == no_descriptor) {
            ::posix_spawn_file_actions_addopen(&actions, number, "/dev/null", O_RDWR, 0);
        } else {
            ::posix_spawn_file_actions_adddup2(&actions, descriptors[number], number);
        }
    }
    ::posix_spawn_file_actions_addclosefrom_np(&actions, count);

    posix_spawnattr_t attributes;
    ::posix_spawnattr_init(&attributes);
    if (options.is_detached) {
        ::posix_spawnattr_setflags(&attributes,
                                   POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
        sigset_t signals;
        ::sigemptyset(&signals);
        ::posix_spawnattr_setsigmask(&attributes, &signals);
        ::sigfillset(&signals);
        ::posix_spawnattr_setsigdefault(&attributes, &signals);
    }

    pid_t process = 0;
    const int error =
        ::posix_spawnp(&process, words[0].c_str(), &actions, &attributes, pointers_to(words).data(),
                       options.environment != nullptr ? options.environment : environ);
    ::posix_spawn_file_actions_destroy(&actions);
    ::posix_spawnattr_destroy(&attributes);
    errno = error;
    if (error != 0) throw SystemError("start", words[0]);
    return process;
}

void become(const std::vector<std::string>& words) {
    ::execv(words[0].c_str(), pointers_to(words).data());
    throw SystemError("start", words[0]);
}

std::string find_program(const std::string& name) {
    if (name.find('/') != std::string::npos) return ::access(name.c_str(), X_OK) == 0 ? name : std::string();
    const char* variable = std::getenv("PATH");
    for (std::string_view rest = variable != nullptr ? variable : "/usr/bin:/bin"; !rest.empty();) {
        const std::string_view folder = rest.substr(0, rest.find(':'));
        rest.remove_prefix(std::min(folder.size() + 1, rest.size()));
        std::string path = join_path(folder, name);
        if (folder.starts_with('/') && ::access(path.c_str(), X_OK) == 0) return path;
    }
    return {};
}

std::vector<char*> pointers_to(const std::vector<std::string>& strings) {
    std::vector<char*> pointers(strings.size() + 1);
    for (size_t at = 0; at < strings.size(); ++at) pointers[at] = const_cast<char*>(strings[at].c_str());
    return pointers;
}

File memory_file(std::string name, std::string_view bytes) {
    File file(::memfd_create("windrow", MFD_CLOEXEC), std::move(name));
    if (!file.is_open()) throw SystemError("create", file.path());
    file.write_at(0, bytes);
    return file;
}

File duplicate(const File& file) {
    File same(::fcntl(file.descriptor(), F_DUPFD_CLOEXEC, 0), file.path());
    if (!same.is_open()) throw SystemError("open", file.path());
    return same;
}

std::string path_for_others(const File& file) {
    return fmt::format("/proc/{}/fd/{}", ::getpid(), file.descriptor());
}

Pipe::Pipe() {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw SystemError("create", "a pipe");
    reader = File(ends[0], "a pipe");
    writer = File(ends[1], "a pipe");
}

}  // namespace windrow::inline base
