#pragma once

#include <string_view>

#include "model/status.h"

// The table in config/types.toml.
namespace windrow {

Kind kind_of_type(std::string_view type);

/// Whether the type's format honours Input::slice, with byte offsets for locators.
bool is_sliceable(std::string_view type);

}  // namespace windrow
