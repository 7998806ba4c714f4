#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "model/item.h"
#include "parser/process.h"

namespace windrow {

/// Fetches an item's bytes from its source again. `lineage` runs from the top-level file down to the item.
/// `take` gets nothing unless the bytes match the recorded SHA-256. Large ones wait in `spool_folder`.
void fetch_native(const std::vector<Item>& lineage, const ParserLimits& limits,
                  const std::string& spool_folder, const std::function<void(std::string_view)>& take);

}  // namespace windrow
