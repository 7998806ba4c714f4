#pragma once

#include <string_view>

#include "extract/identify/file_types.h"

// The types in which a job looks for deleted data.
namespace windrow::extract {

/// Slack is the torn end of some earlier file, so only its strings are read, whatever it looks like.
constexpr std::string_view slack_type = "application/x-file-slack";

inline bool is_disk_type(std::string_view type) {
    return module_of_type(type) == "disks";
}

/// For an item that no reader can read. libmagic may have given it a type, but not one that Windrow knows.
inline bool is_unknown_data(std::string_view type) {
    return kind_of_type(type) == Kind::other && module_of_type(type) == "core";
}

}  // namespace windrow::extract
