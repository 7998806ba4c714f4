#pragma once

#include <string>
#include <vector>

namespace windrow::inline base {

/// A row of CSV in UTF-8, with its CRLF. A cell that a spreadsheet would take for a formula gets an
/// apostrophe before it, and control characters other than tabs and line ends are spelled out.
std::string csv_line(const std::vector<std::string>& cells);

}  // namespace windrow::inline base
