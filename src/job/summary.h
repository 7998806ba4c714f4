#pragma once

#include "base/error.h"
#include "job/request.h"
#include "job/settle.h"

namespace windrow {

/// Collective: for rank 0, the number of items with each status.
std::vector<uint64_t> count_statuses(const Rank& rank, const Manifest& manifest);

/// Prints what the job did and what the index now holds, by status. Returns the job's exit status.
ExitStatus print_summary(const JobRequest& request, const Tally& read, const Settlement& settlement,
                         const std::vector<uint64_t>& by_status, double seconds);

}  // namespace windrow
