#pragma once

#include <string>
#include <vector>

#include "index/format/folder.h"

// The paths that a job began and that none has finished. Without this list, a job that was stopped and then
// forgotten would leave an index that looks whole.
namespace windrow::index {

std::vector<std::string> read_unfinished(const Folder& index);
void write_unfinished(const std::string& index, const std::vector<std::string>& paths);

/// A sentence for each path.
std::vector<std::string> describe_unfinished(const Folder& index);

}  // namespace windrow::index
