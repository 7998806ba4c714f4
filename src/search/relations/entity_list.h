#pragma once

#include "index/read/index.h"
#include "model/meta.h"

namespace windrow::search {

/// The entities in an item's stored text, by kind: each once, as it is first written, and at most 10,000.
Meta list_entities(const index::Index& index, RowRef item);

}  // namespace windrow::search
