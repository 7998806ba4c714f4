#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "review/production/plan.h"
#include "review/production/work_folder.h"

namespace windrow::review {

/// Consecutive families of a plan, which one rank takes at a time.
struct Batch {
    size_t begin = 0;
    size_t end = 0;
    /// Roughly the work, in bytes to copy.
    uint64_t weight = 0;
};

/// The cuts do not depend on the ranks, so any number of them can go on with a stopped export.
std::vector<Batch> cut_into_batches(const index::Index& index, const Plan& plan, Pass pass, bool has_images);

}  // namespace windrow::review
