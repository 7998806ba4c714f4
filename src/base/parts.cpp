#include "base/parts.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/error.h"
#include "base/file.h"

namespace windrow::inline base {

std::string part_path(std::string_view name) {
    if (name == "server") return sibling_program("windrow-serve");
    return sibling_program(fmt::format("../lib/windrow/windrow-{}.so", name == "s3" ? "curl" : name));
}

bool has_part(std::string_view name) {
    return path_exists(part_path(name));
}

void require_part(std::string_view name, std::string_view user) {
    if (has_part(name)) return;
    std::string option(name);
    std::ranges::transform(option, option.begin(), [](unsigned char letter) { return std::toupper(letter); });
    throw UsageError(fmt::format(
        "{} needs the part `{}`, which this build lacks; build with WINDROW_WITH_{}=ON", user, name, option));
}

}  // namespace windrow::inline base
