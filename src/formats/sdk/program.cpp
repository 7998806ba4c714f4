#include "formats/sdk/program.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include "base/error.h"
#include "base/retry.h"
#include "base/spawn.h"
#include "model/fault_note.h"

namespace windrow::formats {
namespace {

constexpr size_t buffer_size = size_t{64} << 10;

std::vector<std::string> program_environment(std::string_view preload) {
    std::vector<std::string> variables = {"LC_ALL=C.UTF-8", "TZ=UTC"};
    for (char** variable = environ; *variable != nullptr; ++variable) {
        const std::string_view text = *variable;
        if (!text.starts_with("LC_ALL=") && !text.starts_with("TZ=") && !text.starts_with("LD_PRELOAD="))
            variables.emplace_back(text);
    }
    const char* inherited = std::getenv("LD_PRELOAD");
    if (inherited != nullptr || !preload.empty())
        variables.push_back(fmt::format("LD_PRELOAD={}{}{}", inherited != nullptr ? inherited : "",
                                        preload.empty() ? "" : ":", preload));
    return variables;
}

void report_storage_failure(const char* path) {
    if (is_storage_failure(errno))
        end_parser_for_fault(FaultNote::Kind::read, ::strerrordesc_np(errno), path);
}

/// Closes the pipe at its end.
std::string_view read_pipe(File& pipe, std::span<char> buffer) {
    const ssize_t size = TEMP_FAILURE_RETRY(::read(pipe.descriptor(), buffer.data(), buffer.size()));
    if (size < 0) throw SystemError("read", pipe.path());
    if (size == 0) pipe = File();
    return {buffer.data(), static_cast<size_t>(size)};
}

}  // namespace

Program::Program(const Invocation& command) : name_(command.arguments.at(0)), buffer_(buffer_size, '\0') {
    const std::string path = find_program(name_);
    if (path.empty()) throw MissingProgram(name_);
    const std::vector<std::string> variables = program_environment(command.preload);
    const std::vector<char*> environment = pointers_to(variables);
    const File input = memory_file("the input of " + name_, command.input);
    const File no_file = command.file == nullptr ? memory_file("an empty file") : File();
    Pipe output;
    Pipe errors;
    Pipe lifeline;

    process_ = spawn(
        command.arguments,
        {(command.input_stream != nullptr ? *command.input_stream : input).descriptor(),
         output.writer.descriptor(), errors.writer.descriptor(),
         (command.file != nullptr ? *command.file : no_file).descriptor(), lifeline.reader.descriptor()},
        {.environment = environment.data(),
         .is_detached = true,
         .dies_with_parent = true,
         .path = path.c_str(),
         .has_lifeline = true,
         .on_failure = report_storage_failure});
    output_pipe_ = std::move(output.reader);
    error_pipe_ = std::move(errors.reader);
    lifeline_ = std::move(lifeline.writer);
}

Program::~Program() {
    if (process_ == 0) return;
    ::kill(process_, SIGKILL);
    ::kill(-process_, SIGKILL);
    TEMP_FAILURE_RETRY(::waitpid(process_, nullptr, 0));
}

void Program::read_errors() {
    std::array<char, 4096> buffer{};
    const std::string_view bytes = read_pipe(error_pipe_, buffer);
    if (errors_.size() < buffer_size) errors_ += bytes;
}

void Program::fill() {
    while (unread_.empty() && output_pipe_.is_open()) {
        std::array<pollfd, 2> pipes = {
            {{output_pipe_.descriptor(), POLLIN, 0}, {error_pipe_.descriptor(), POLLIN, 0}}};
        if (TEMP_FAILURE_RETRY(::poll(pipes.data(), pipes.size(), -1)) < 0)
            throw SystemError("wait for", name_);
        if (pipes[1].revents != 0) read_errors();
        if (pipes[0].revents != 0) unread_ = read_pipe(output_pipe_, buffer_);
    }
}

std::string_view Program::read(uint64_t most) {
    if (most > 0) fill();
    const std::string_view bytes = unread_.substr(0, most);
    unread_.remove_prefix(bytes.size());
    return bytes;
}

bool Program::has_paused() const {
    constexpr int milliseconds = 500;
    std::array<pollfd, 2> pipes = {
        {{output_pipe_.descriptor(), POLLIN, 0}, {error_pipe_.descriptor(), POLLIN, 0}}};
    ::poll(pipes.data(), pipes.size(), milliseconds);
    return unread_.empty() && pipes[0].revents == 0;
}

std::optional<std::string> Program::read_line() {
    std::string line;
    for (fill(); !unread_.empty(); fill()) {
        const size_t end = unread_.find('\n');
        line += read(end);
        if (end == std::string_view::npos) continue;
        unread_.remove_prefix(1);
        return line;
    }
    if (line.empty()) return std::nullopt;
    return line;
}

int Program::wait() {
    while (!read().empty()) continue;
    while (error_pipe_.is_open()) read_errors();
    if (process_ != 0 && TEMP_FAILURE_RETRY(::waitpid(process_, &status_, 0)) < 0)
        throw SystemError("wait for", name_);
    process_ = 0;
    if (WIFSIGNALED(status_) && WTERMSIG(status_) == SIGBUS)
        end_parser_for_fault(FaultNote::Kind::read, mapped_file_failure);
    if (WIFSIGNALED(status_))
        throw Trouble(Status::crashed, fmt::format("{} died of signal {}", name_, WTERMSIG(status_)));
    return WEXITSTATUS(status_);
}

void Program::finish() {
    if (const int status = wait(); status != 0)
        throw Trouble(Status::corrupt, fmt::format("{} failed on it, with exit status {}", name_, status));
}

}  // namespace windrow::formats
