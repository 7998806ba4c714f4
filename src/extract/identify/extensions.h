#pragma once

#include <string_view>

#include "model/item.h"

// The table in config/extensions.toml.
namespace windrow::extract {

/// In lower case and without a dot. Empty if the type has none.
std::string_view usual_extension(std::string_view type);

/// Whether the item's name ends as only those of other types do.
bool has_wrong_extension(const Item& item);

}  // namespace windrow::extract
