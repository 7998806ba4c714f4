#pragma once

#include <string>
#include <utility>
#include <vector>

#include "index/format/manifest.h"
#include "model/field.h"
#include "model/item.h"
#include "support.h"

namespace windrow {

using namespace analysis;
using namespace index;

/// An item's values, in order.
using Values = std::vector<std::pair<Field, std::string>>;

struct IndexShape {
    size_t part_size = size_t{16} << 20;
    /// The chance that a run ends after a row is one in this.
    uint64_t rows_in_run = 1'000'000;
    size_t runs_in_segment = 1'000'000;
    /// Threads that stand for the ranks of a merge.
    size_t team_size = 1;
    Schema schema = {};
};

/// The id that build_index gives its item with this number.
ItemId id_for(size_t number);

/// Builds an index through the same runs and merge as a job, without sources or MPI.
Manifest build_index(const std::string& folder, const std::vector<Values>& items, const IndexShape& shape,
                     Random& random);

}  // namespace windrow
