#pragma once

#include <string>
#include <string_view>

#include "base/time.h"
#include "index/format/job_status.h"

namespace windrow::pipeline {

/// Shows one phase on standard error: a bar that redraws on a terminal, and a line now and then in a log.
class Progress {
  public:
    Progress(std::string_view phase, bool terminal) : phase_(phase), terminal_(terminal) {}

    void update(const index::Tally& tally);
    void finish(const index::Tally& tally);

  private:
    void draw(const index::Tally& tally, bool is_last);

    std::string phase_;
    bool terminal_;
    Stopwatch since_start_;
    Stopwatch since_drawn_;
};

}  // namespace windrow::pipeline
