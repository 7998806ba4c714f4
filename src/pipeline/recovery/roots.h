#pragma once

#include <string>
#include <vector>

#include "index/write/transaction.h"
#include "pipeline/config/request.h"

namespace windrow::pipeline {

/// The index's places, with the job's paths among the roots. Throws a message that names `windrow move` if a
/// root has vanished, and its files seem to be among the job's. `unfinished` are the paths of stopped jobs.
index::Places find_places(const JobRequest& request, const index::Transaction& transaction,
                          const std::vector<std::string>& unfinished);

}  // namespace windrow::pipeline
