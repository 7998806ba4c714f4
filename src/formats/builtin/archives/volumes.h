#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"
#include "model/parse_settings.h"
#include "model/sink.h"
#include "model/split_set.h"

namespace windrow::formats {

/// For any volume but the first: flags the item, which keeps it out of exports, and returns what to throw.
Trouble later_volume(Sink& sink);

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

}  // namespace windrow::formats
