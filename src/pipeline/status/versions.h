#pragma once

#include <vector>

#include "index/format/job_status.h"

namespace windrow {

/// Windrow's, that of the MPI in use, and those of the libraries that it was built with.
std::vector<NamedValue> list_versions();

}  // namespace windrow
