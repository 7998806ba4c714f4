#pragma once

#include <string>
#include <vector>

#include "index/format/manifest.h"
#include "index/write/merge/share_writer.h"

// The merge: the members of a team each merge one key range of the same runs, and together write a segment.
namespace windrow::index {

struct SegmentPlan {
    /// With its name, generation and runs.
    SegmentRecord record;
    std::vector<std::string> run_paths;
};

SegmentShare merge_share(const std::string& index, const Schema& schema, const SegmentPlan& plan,
                         const Member& member);

/// One member calls this with all the shares, in order. Once it returns, the segment is whole on disk, and
/// the files that it no longer needs are gone.
SegmentRecord join_segment(const std::string& index, const SegmentPlan& plan,
                           const std::vector<SegmentShare>& shares);

}  // namespace windrow::index
