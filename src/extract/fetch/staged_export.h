#pragma once

#include <string>
#include <string_view>

#include "base/file.h"
#include "extract/source/staged_volumes.h"

namespace windrow::extract {

/// The days of an unpacked chat export are made from several files. When the evidence is gone, this makes
/// their folder again in scratch, from the stored natives.
class StagedExport {
  public:
    /// `folder` ends with a slash. Throws Trouble.
    StagedExport(std::string_view folder, const FindVolumes& find, const std::string& scratch);

    const std::string& folder() const { return folder_; }
    std::string path_of(const std::string& source) const { return canonical_path(copies_.path()) + source; }

  private:
    std::string folder_;
    TemporaryFolder copies_;
};

}  // namespace windrow::extract
