#pragma once

#include "base/launcher.h"
#include "base/spawn.h"
#include "pipeline/config/request.h"

// Each of these becomes another program, or waits for the mpirun that starts several and exits as it does.
namespace windrow::apps {

[[noreturn]] void launch_job(pipeline::JobRequest request);
/// Unless a launcher has made this process a rank, it starts that many, or for 0 one for each core.
[[noreturn]] void launch_ranks(const char* verb, const std::string& packed_request, uint64_t ranks);
bool is_rank();
/// How many ranks with this budget the memory of this machine holds; at least 1.
uint64_t ranks_that_fit(uint64_t budget);
/// One for each core, or as many as fit.
uint64_t usual_ranks(uint64_t budget);
/// Becomes one worker, without MPI.
[[noreturn]] void launch_worker(const char* verb, const std::string& packed_request);
[[noreturn]] void launch_native(const pipeline::NativeRequest& request);

}  // namespace windrow::apps
