#pragma once

#include <string>
#include <string_view>

namespace windrow::review {

/// An item's reason with only the last name of each path in it, since a link's target or a program's error
/// may name the server's folders.
std::string without_paths(std::string_view reason);

}  // namespace windrow::review
