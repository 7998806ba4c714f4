#pragma once

#include <set>
#include <string>

namespace windrow::formats::office {

/// For a kernel without Landlock. From now on the C library opens only these files and what lies in these
/// folders. That stops a document's links, though not an exploit. Call it before any thread starts.
void open_only(const std::set<std::string>& paths);

}  // namespace windrow::formats::office
