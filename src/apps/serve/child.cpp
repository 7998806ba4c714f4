#include "apps/serve/child.h"

#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <optional>
#include <utility>

#include "base/ascii.h"
#include "base/error.h"
#include "base/spawn.h"

namespace windrow::apps {

pid_t start_program(const std::vector<std::string>& words, const File& output, const File& errors) {
    return spawn(words, {no_descriptor, output.descriptor(), errors.descriptor()}, {.is_detached = true});
}

std::string read_tail(const File& file) {
    constexpr uint64_t most = 4096;
    const uint64_t start = std::max(file.size(), most) - most;
    std::string tail(most, '\0');
    tail.resize(file.read_at(start, tail));
    return std::string(trim(start == 0 ? tail : tail.substr(tail.find('\n') + 1)));
}

ChildProcess::ChildProcess(const std::vector<std::string>& words, Input input)
    : name_(base_name(words[0])), errors_(memory_file("the messages of " + name_)) {
    std::optional<Pipe> orders;
    if (input == Input::pipe) input_ = std::move(orders.emplace().writer);
    Pipe pipe;
    process_ = spawn(words,
                     {orders ? orders->reader.descriptor() : no_descriptor, pipe.writer.descriptor(),
                      errors_.descriptor()},
                     {.is_detached = true});
    output_ = std::move(pipe.reader);
}

ChildProcess::~ChildProcess() {
    if (process_ == 0) return;
    // Its next read or write fails, and it clears its scratch away, as it could not if it were killed.
    input_ = File();
    output_ = File();
    ::waitpid(process_, nullptr, 0);
}

void ChildProcess::wait_for_output() {
    pollfd watched{.fd = output_.descriptor(), .events = POLLIN};
    TEMP_FAILURE_RETRY(::poll(&watched, 1, -1));
    if ((watched.revents & POLLIN) == 0) finish();
}

size_t ChildProcess::read(std::span<char> buffer) const {
    return std::max<ssize_t>(TEMP_FAILURE_RETRY(::read(output_.descriptor(), buffer.data(), buffer.size())),
                             0);
}

std::string ChildProcess::finish() {
    std::string output;
    std::array<char, 4096> buffer{};
    while (const size_t size = read(buffer)) output.append(buffer.data(), size);
    int status = 0;
    ::waitpid(std::exchange(process_, 0), &status, 0);
    if (status == 0) return output;
    const std::string message = read_tail(errors_);
    throw Error(message.empty() ? name_ + " has failed" : message);
}

}  // namespace windrow::apps
