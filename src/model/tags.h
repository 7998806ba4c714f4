#pragma once

#include <string>
#include <vector>

namespace windrow::inline model {

/// What a rank can do, or a task needs. Sorted, with none twice.
using Tags = std::vector<std::string>;

}  // namespace windrow::inline model
