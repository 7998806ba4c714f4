#pragma once

#include <functional>
#include <string>
#include <vector>

#include "index/read/index.h"
#include "index/write/merge/fold_plan.h"

namespace windrow::index {

/// Writes some neighbouring segments as one, without their dead rows (see dead_rows.h). It copies their
/// postings, and so needs neither the sources nor the stored text. `is_folded` marks the segments of all
/// folds of this job, and `folded` has the new segment's name and generation. `pause` is called often, and
/// may stop the work by throwing.
SegmentRecord fold_segments(const Index& index, Fold fold, const std::vector<bool>& is_folded,
                            SegmentRecord folded, const std::function<void()>& pause);

}  // namespace windrow::index
