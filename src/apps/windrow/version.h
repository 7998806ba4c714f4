#pragma once

namespace windrow::apps {

/// Prints the version, and then the parts that the build has and those that it lacks.
void print_version();

}  // namespace windrow::apps
