#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "base/file.h"
#include "extract/source/opener.h"

namespace windrow::extract {

/// Where the bytes of each source lie whose path starts with `prefix`.
using FindVolumes = std::function<std::map<std::string, ByteRange>(std::string_view prefix)>;

std::map<std::string, ByteRange> find_objects(std::string_view prefix);

void stage_file(const Content& content, const std::string& path);

/// Formats look for the volumes of a split set in the folder of the first. This makes such a folder in
/// scratch for volumes that are objects or stored natives.
class StagedVolumes {
  public:
    /// Copies nothing unless the source is named as a first volume and has another beside it. Throws Trouble.
    StagedVolumes(const std::string& source, const FindVolumes& find, const std::string& scratch);

    /// Of the first volume; empty if there is no set.
    const std::string& path() const { return path_; }

  private:
    std::optional<TemporaryFolder> folder_;
    std::string path_;
};

}  // namespace windrow::extract
