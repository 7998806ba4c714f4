#include "base/spawn.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>

#include "base/error.h"

namespace windrow::inline base {

pid_t spawn(const std::vector<std::string>& words, std::vector<int> descriptors,
            const SpawnOptions& options) {
    const int count = static_cast<int>(descriptors.size());
    // So that placing one cannot overwrite another.
    std::vector<File> raised;
    for (int number = 0; number < count; ++number) {
        int& descriptor = descriptors[number];
        if (descriptor == no_descriptor || descriptor == number || descriptor >= count) continue;
        descriptor = raised.emplace_back(::fcntl(descriptor, F_DUPFD_CLOEXEC, count), words[0]).descriptor();
        if (descriptor < 0) throw SystemError("start", words[0]);
    }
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
