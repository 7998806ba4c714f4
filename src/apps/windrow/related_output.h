#pragma once

#include "base/json.h"
#include "index/read/index.h"

// What `show` adds to an item: its copies, near copies, thread and entities.
namespace windrow::apps {

/// Into an object that the caller has begun.
void write_related(JsonWriter& json, const index::Index& index, RowRef item);
void print_related(const index::Index& index, RowRef item);

}  // namespace windrow::apps
