#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"
#include "formats/sdk/program_file.h"
#include "model/sink.h"

namespace windrow::formats {

class MissingProgram : public Trouble {
  public:
    explicit MissingProgram(const std::string& name, const std::string& fault = "is not installed")
        : Trouble(Status::unsupported, "it needs the program " + name + ", which " + fault) {}
};

struct Invocation {
    /// The first is the program, which is looked for on the PATH. No shell sees them.
    std::vector<std::string> arguments;
    /// The program can open this as `Program::file_path`. It must be that of a ProgramFile.
    const File* file = nullptr;
    /// Its standard input, which is the only way to give it a password.
    std::string_view input = {};
    /// In place of `input`, for a program that is fed while it runs.
    const File* input_stream = nullptr;
    /// A shared library to load before the program's own.
    std::string_view preload = {};
};

/// Another program at work. It inherits the parser's limits, and it and all that it starts die with this
/// object or with the parser. It runs in UTC and C.UTF-8, without a terminal.
class Program {
  public:
    static constexpr const char* file_path = "/proc/self/fd/3";

    /// Throws MissingProgram.
    explicit Program(const Invocation& command);
    Program(const Program&) = delete;
    Program& operator=(const Program&) = delete;
    ~Program();

    /// The next bytes of its standard output, at most `most`; none at the end. Valid until the next read.
    std::string_view read(uint64_t most = UINT64_MAX);
    /// The next line, without its end.
    std::optional<std::string> read_line();
    /// Waits a moment for more output. What was read stays valid.
    bool has_paused() const;

    /// Drops the output that is left, and returns the exit status. Throws Trouble (crashed) for a signal.
    int wait();
    /// As wait, and throws Trouble (corrupt) unless the status is 0.
    void finish();
    /// The start of its standard error. It may quote a path or a document, so it is no text for a reason.
    const std::string& errors() const { return errors_; }

  private:
    void fill();
    void read_errors();

    std::string name_;
    pid_t process_ = 0;
    int status_ = 0;
    File output_pipe_;
    File error_pipe_;
    File lifeline_;
    std::string buffer_;
    std::string_view unread_;
    std::string errors_;
};

}  // namespace windrow::formats
