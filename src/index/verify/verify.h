#pragma once

#include <functional>
#include <string>

#include "index/read/index.h"

namespace windrow::index {

using ReportProblem = std::function<void(const std::string&)>;

/// Checks one of several shares of the stored files against their sizes and checksums.
void check_files(const Folder& index, const Manifest& manifest, size_t share, size_t shares,
                 const ReportProblem& report);

/// Checks that the journal accounts for every row, and that every item can be reached from its source.
/// Returns how many items there are.
uint64_t check_items(const Index& index, const ReportProblem& report);

/// Derives every term, position, length, value, address and key of a digest from the stored rows again, and
/// compares. It does so for one of several shares of the rows.
void check_postings(const Index& index, size_t share, size_t shares, const ReportProblem& report);

}  // namespace windrow::index
