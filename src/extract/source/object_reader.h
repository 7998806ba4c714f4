#pragma once

#include <optional>
#include <string>

#include "extract/source/opener.h"
#include "extract/source/staged_volumes.h"
#include "model/work_unit.h"

namespace windrow::extract {

/// Opens the sources that are objects, for indexing. Each call throws Trouble (unreadable).
class ObjectReader {
  public:
    explicit ObjectReader(const std::string& scratch) : scratch_(scratch), opener_(scratch) {}

    /// Takes any work unit.
    void expect(const WorkUnit& unit);
    /// Settles a new work unit's file signature. The content is valid until the next call.
    Content open(WorkUnit& unit);
    /// The path of a copy, if it starts a split set. Else empty.
    const std::string& stage_volumes(const std::string& url);

  private:
    std::string scratch_;
    Opener opener_;
    std::string staged_url_;
    std::optional<StagedVolumes> volumes_;
};

}  // namespace windrow::extract
