#pragma once

#include <vector>

#include "index/format/job_status.h"

namespace windrow::pipeline {

/// Windrow's, that of the MPI in use, and those of the libraries that it was built with.
std::vector<index::NamedValue> list_versions();

}  // namespace windrow::pipeline
