#pragma once

#include <sys/types.h>

#include <span>
#include <string>
#include <vector>

#include "base/file.h"

// Other programs. No shell sees their arguments, and the first is looked for on the PATH.
namespace windrow::apps {

/// In a session of its own, so that it outlives the server and one signal reaches all that it starts.
pid_t start_program(const std::vector<std::string>& words, const File& output, const File& errors);

/// The last whole lines of a file of messages.
std::string read_tail(const File& file);

/// A program whose output is read, and which ends when this does.
class ChildProcess {
  public:
    enum class Input : uint8_t { none, pipe };

    explicit ChildProcess(const std::vector<std::string>& words, Input input = Input::none);
    ChildProcess(const ChildProcess&) = delete;
    ChildProcess& operator=(const ChildProcess&) = delete;
    ~ChildProcess();

    /// The descriptors of its pipes.
    int input() const { return input_.descriptor(); }
    int output() const { return output_.descriptor(); }

    /// Waits for its first byte or its end. Throws Error, with the program's own message, if it has failed.
    void wait_for_output();
    /// 0 at the end.
    size_t read(std::span<char> buffer) const;
    /// All its output. Throws as wait_for_output does.
    std::string finish();

  private:
    std::string name_;
    pid_t process_;
    File input_;
    File output_;
    File errors_;
};

}  // namespace windrow::apps
