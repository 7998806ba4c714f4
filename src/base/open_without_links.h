#pragma once

#include <string>

namespace windrow::inline base {

/// As open(2), for a canonical path. It fails with ELOOP if any part of the path has become a symbolic link,
/// which could lead out of the collection. Before Linux 5.6 only the last part is checked.
int open_without_links(const std::string& path, int flags);

}  // namespace windrow::inline base
