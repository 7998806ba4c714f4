#pragma once

#include <string>
#include <vector>

namespace windrow::formats {

/// For good, takes from this thread and those that it starts the means to open a socket or run a program.
/// Where the kernel has Landlock, they can also open no file but libraries, fonts and the like, what lies in
/// `readable`, and what lies in `writable`. Throws SystemError.
void confine_renderer(const std::vector<std::string>& readable, const std::vector<std::string>& writable);

}  // namespace windrow::formats
