#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/error.h"
#include "pipeline/config/request.h"
#include "pipeline/phases/settle.h"

namespace windrow::pipeline {

/// What the index holds after a job, and what the job could not read.
struct Census {
    /// The number of items with each status.
    std::vector<uint64_t> by_status;
    /// The number of sources under the job's paths that could not be wholly read, and the first few by name.
    /// They count also if the index keeps an earlier version in their place.
    uint64_t unreadable = 0;
    std::map<std::string, std::string> unreadable_reasons;
};

/// Collective, and the result is for rank 0.
Census count_statuses(const Rank& rank, const index::Manifest& manifest);

/// Prints what the job did and what the index now holds, by status. Returns the job's exit status.
ExitStatus print_summary(const JobRequest& request, const index::Tally& read, const Settlement& settlement,
                         const Census& census, double seconds);

}  // namespace windrow::pipeline
