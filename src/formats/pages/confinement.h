#pragma once

#include <set>
#include <string>

namespace windrow::formats {

/// What libraries read by themselves, such as fonts. None of it is anyone's document.
std::set<std::string> system_paths();

/// For good, takes from this thread and those that it starts the means to open a socket, to run a program,
/// and to open any file but those in these paths. False if the kernel has no Landlock, which the last needs.
/// Throws SystemError.
bool confine_renderer(const std::set<std::string>& readable, const std::set<std::string>& writable);

}  // namespace windrow::formats
