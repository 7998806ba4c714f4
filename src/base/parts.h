#pragma once

#include <string>
#include <string_view>

// A part is what a build can leave out with WINDROW_WITH_NAME=OFF: "s3", "server", or a format module.
namespace windrow::inline base {

/// The library or program that holds the part, if the build has it.
std::string part_path(std::string_view name);
bool has_part(std::string_view name);
/// Throws UsageError if the build lacks the part. `user` is what needs it, such as "`windrow ocr`".
void require_part(std::string_view name, std::string_view user);

}  // namespace windrow::inline base
