#pragma once

#include <string_view>

namespace windrow {

/// The reason of a volume whose bytes say that it is not the first. Catalogs hold it and exports go by it, so
/// its wording is part of the index's format.
constexpr std::string_view later_volume_reason =
    "it is a later volume of a split set, which is read from its first volume";

}  // namespace windrow
