#pragma once

#include <string>

#include "model/item.h"

// The table in config/extensions.toml.
namespace windrow::extract {

/// The extension by which programs will open the item: its own if that fits its type, and otherwise the
/// type's usual one. It is in lower case, without a dot, and never empty.
std::string real_extension(const Item& item);

/// Whether the item's name ends as only those of other types do.
bool has_wrong_extension(const Item& item);

}  // namespace windrow::extract
