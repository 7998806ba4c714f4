#pragma once

#include <string>
#include <vector>

#include "analysis/similarity/fingerprint.h"
#include "model/item.h"
#include "model/schema.h"

namespace windrow::analysis {

/// All that culling derives from a row as it is added to a run.
struct CullMarks {
    Likeness likeness;
    /// Those of its bands, entities and ssdeep hash for the look-up table, each once.
    std::vector<std::string> keys;
};

CullMarks mark_row(const Row& row, const Schema& schema);

}  // namespace windrow::analysis
