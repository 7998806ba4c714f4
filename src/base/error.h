#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace windrow::inline base {

enum ExitStatus : int {
    exit_done = 0,
    exit_failed = 1,
    exit_usage = 2,
    exit_trouble = 3,
    exit_stopped = 75,
};

/// A command cannot go on. The message is one line for the user.
class Error : public std::runtime_error {
  public:
    using std::runtime_error::runtime_error;
};

/// The user asked for something that makes no sense: an option, a setting or a query.
class UsageError : public Error {
  public:
    using Error::Error;
};

/// A system call failed.
class SystemError : public Error {
  public:
    /// Reads errno. The message is "cannot ACTION PATH: CAUSE".
    SystemError(std::string_view action, std::string_view path);

    /// The system's own words, such as "Permission denied".
    std::string cause() const;
    int code() const { return code_; }

  private:
    SystemError(std::string_view action, std::string_view path, int code);

    int code_;
};

/// Stored bytes are not what was written.
class DamageError : public Error {
  public:
    using Error::Error;
};

/// Prints "windrow: MESSAGE" on standard error, as one line that is safe for a terminal.
void print_diagnostic(std::string_view message);

ExitStatus exit_status_for(const std::exception& error);

}  // namespace windrow::inline base
