#pragma once

#include <string>

namespace windrow::inline base {

/// Within an Apptainer image, throws UsageError for a canonical path that the machine does not share with it.
/// A folder of that name would be empty, or would show only some of the machine's files.
void require_bound_into_image(const std::string& path);

}  // namespace windrow::inline base
