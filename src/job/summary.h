#pragma once

#include "base/error.h"
#include "cluster/dispatcher.h"
#include "job/request.h"
#include "job/settle.h"

namespace windrow {

/// Prints what the job did and what the index now holds, by status. Returns the job's exit status.
ExitStatus print_summary(const JobRequest& request, const Tally& read, const Settlement& settlement,
                         double seconds);

}  // namespace windrow
