#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "index/read/index.h"
#include "pipeline/config/request.h"
#include "pipeline/phases/rank.h"

namespace windrow::pipeline {

struct Settlement {
    index::Manifest manifest;
    /// The sources under the job's paths that no longer exist, and the first few of them.
    uint64_t gone = 0;
    std::vector<std::string> gone_examples;
    /// Nothing if the index keeps no natives.
    std::optional<uint64_t> natives_copied;
    /// Those that a later record has replaced or deleted.
    uint64_t records_replaced = 0;
};

/// Collective: decides which rows count, and writes the sets of those that do not. Each source keeps its
/// newest whole version, unless it has gone and the job prunes. `unchanged` are the rows of sources that this
/// rank knows to be there. All ranks get the manifest, and rank 0 the rest.
Settlement settle(const Rank& rank, std::vector<RowRef> unchanged);

}  // namespace windrow::pipeline
