#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"
#include "model/parse_settings.h"
#include "model/sink.h"

// Split sets. A set is one container, at its first volume. The others are found by their numbering alone,
// never by a name that a document holds.
namespace windrow {

/// Thrown by a format for any volume but the first.
Trouble later_volume();

/// Whether it is a regular file, and no link to one.
bool is_regular_file(const std::string& path);

/// The regular files that follow `path` without a gap in the numbering: a.002 after a.001, a.z02 after a.z01,
/// a.EAA after a.E99, a.part2.rar after a.part1.rar, or a.r00 after a.rar.
std::vector<std::string> volumes_after(std::string_view path);

/// A private folder in which a program finds the volumes of one set, and nothing else.
class LinkedVolumes {
  public:
    /// Each keeps its extension. Requires at least one.
    LinkedVolumes(const std::vector<std::string>& paths, const ParseSettings& settings);

    const std::vector<std::string>& links() const { return links_; }

  private:
    TemporaryFolder folder_;
    std::vector<std::string> links_;
};

/// The input's own path and those of the volumes after it, if it has this extension and any follow it.
std::vector<std::string> split_set(const Input& input, std::string_view first_extension);

}  // namespace windrow
