#pragma once

#include <string>
#include <vector>

namespace windrow::extract {

/// The lines of a password file, in any charset and with any line ends. None for an empty path.
/// Spaces may be part of a password, so a line with some at its ends counts both with and without them,
/// and so does each cell of a line that a spreadsheet may have written.
std::vector<std::string> read_passwords(const std::string& path);

}  // namespace windrow::extract
