#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "extract/walker.h"
#include "model/item.h"

namespace windrow {

/// Fetches an item's bytes from its source again. `lineage` runs from the top-level file down to the item.
/// `take` gets nothing unless the bytes match the recorded SHA-256.
void fetch_native(const std::vector<Item>& lineage, const ExtractSettings& settings,
                  const std::function<void(std::string_view)>& take);

}  // namespace windrow
