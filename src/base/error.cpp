#include "base/error.h"

#include <fmt/core.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "base/utf8.h"

namespace windrow::inline base {

SystemError::SystemError(std::string_view action, std::string_view path) : SystemError(action, path, errno) {}

SystemError::SystemError(std::string_view action, std::string_view path, int code)
    : Error(fmt::format("cannot {} {}: {}", action, path, std::generic_category().message(code))),
      code_(code) {}

std::string SystemError::cause() const {
    return std::generic_category().message(code_);
}

void print_diagnostic(std::string_view message) {
    std::fputs(fmt::format("windrow: {}\n", printable_line(message)).c_str(), stderr);
}

ExitStatus exit_status_for(const std::exception& error) {
    return dynamic_cast<const UsageError*>(&error) != nullptr ? exit_usage : exit_failed;
}

}  // namespace windrow::inline base
