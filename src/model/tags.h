#pragma once

#include <string>
#include <vector>

namespace windrow {

/// What a rank can do, or a task needs. Sorted, with none twice.
using Tags = std::vector<std::string>;

}  // namespace windrow
