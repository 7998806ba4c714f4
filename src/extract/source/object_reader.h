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
    /// `signature` starts as the work unit's. For a new unit it becomes the object's, if that has changed.
    /// The content is valid until the next call.
    Content open(const WorkUnit& unit, FileSignature& signature);
    /// The path of a copy, if it starts a split set. Else empty.
    const std::string& stage_volumes(const std::string& url);

  private:
    std::string scratch_;
    Opener opener_;
    std::string staged_url_;
    std::optional<StagedVolumes> volumes_;
};

}  // namespace windrow::extract
