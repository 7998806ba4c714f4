#pragma once

#include <functional>
#include <string_view>

#include "extract/walk/work_item.h"

// What the walk does for deleted data, ssdeep hashes and the Recycle Bin.
namespace windrow::extract {

bool has_flag(const WorkItem& work_item, std::string_view flag);

/// What the item's reader is to look for.
DeletedData deleted_data_wanted(const WorkItem& work_item, const WorkUnit& unit);

/// Adds to the item's values its ssdeep hash, if that is wanted, and what a Recycle Bin says of it. `poll` is
/// called now and then. Throws Trouble if the bytes cannot be read.
void add_forensic_values(WorkItem& work_item, const WorkUnit& unit, const std::function<void()>& poll);

}  // namespace windrow::extract
