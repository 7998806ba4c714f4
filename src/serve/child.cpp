#include "serve/child.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <utility>

#include "base/ascii.h"
#include "base/error.h"

namespace windrow {

pid_t start_program(std::vector<std::string> words, const File& output, const File& errors) {
    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    ::posix_spawn_file_actions_adddup2(&actions, output.descriptor(), STDOUT_FILENO);
    ::posix_spawn_file_actions_adddup2(&actions, errors.descriptor(), STDERR_FILENO);
    ::posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);

    posix_spawnattr_t attributes;
    ::posix_spawnattr_init(&attributes);
    ::posix_spawnattr_setflags(&attributes,
                               POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    sigset_t signals;
    ::sigemptyset(&signals);
    ::posix_spawnattr_setsigmask(&attributes, &signals);
    ::sigfillset(&signals);
    ::posix_spawnattr_setsigdefault(&attributes, &signals);

    std::vector<char*> arguments(words.size() + 1);
    std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
    pid_t process = 0;
    const int error =
        ::posix_spawnp(&process, arguments[0], &actions, &attributes, arguments.data(), environ);
    ::posix_spawn_file_actions_destroy(&actions);
    ::posix_spawnattr_destroy(&attributes);
    if ((errno = error) != 0) throw SystemError("start", words[0]);
    return process;
}

std::string read_tail(const File& file) {
    constexpr uint64_t most = 4096;
    const uint64_t start = std::max(file.size(), most) - most;
    std::string tail(most, '\0');
    tail.resize(file.read_at(start, tail));
    return std::string(trim(start == 0 ? tail : tail.substr(tail.find('\n') + 1)));
}

Child::Child(const std::vector<std::string>& words)
    : name_(base_name(words[0])), errors_(::memfd_create("errors", MFD_CLOEXEC), "the messages of " + name_) {
    std::array<int, 2> ends{};
    if (!errors_.is_open() || ::pipe2(ends.data(), O_CLOEXEC) != 0) throw SystemError("start", name_);
    output_ = File(ends[0], "the output of " + name_);
    process_ = start_program(words, File(ends[1], output_.path()), errors_);
}

Child::~Child() {
    if (process_ == 0) return;
    // Its next write fails, and it clears its scratch away, as it could not if it were killed.
    output_ = File();
    ::waitpid(process_, nullptr, 0);
}

void Child::wait_for_output() {
    pollfd watched{.fd = output_.descriptor(), .events = POLLIN};
    TEMP_FAILURE_RETRY(::poll(&watched, 1, -1));
    if ((watched.revents & POLLIN) == 0) finish();
}

size_t Child::read(std::span<char> buffer) const {
    return std::max<ssize_t>(TEMP_FAILURE_RETRY(::read(output_.descriptor(), buffer.data(), buffer.size())),
                             0);
}

std::string Child::finish() {
    std::string output;
    std::array<char, 4096> buffer{};
    while (const size_t size = read(buffer)) output.append(buffer.data(), size);
    int status = 0;
    ::waitpid(std::exchange(process_, 0), &status, 0);
    if (status == 0) return output;
    const std::string message = read_tail(errors_);
    throw Error(message.empty() ? name_ + " has failed" : message);
}

}  // namespace windrow
