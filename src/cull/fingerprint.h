#pragma once

#include <string>

#include "model/cull_rules.h"
#include "model/item.h"
#include "store/catalog.h"

namespace windrow {

/// What can be told of an item's content from its own row. docs/culling.md has the recipe.
Fingerprint take_fingerprint(const Row& row, const CullRules& rules);

}  // namespace windrow
