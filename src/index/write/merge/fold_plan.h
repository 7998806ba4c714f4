#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

// Which segments are folded into one at the end of a job. Only neighbours are, as the order of the segments
// is the order in which their rows were read.
namespace windrow::index {

struct FoldCandidate {
    uint64_t bytes = 0;
    /// As SegmentRecord::weight gives it.
    uint64_t weight = 0;
    /// Whether it must be written anew even if it is folded with no other.
    bool must_purge = false;
};

/// The segments from `first` up to but not including `end`.
struct Fold {
    size_t first;
    size_t end;

    bool operator==(const Fold&) const = default;
};

/// No more small segments than this stay side by side.
constexpr size_t most_small_segments = 6;
/// One rank folds a few segments of this size in seconds.
constexpr uint64_t largest_small_segment = uint64_t{256} << 20;

/// In order. Unless it `folds_small` segments, there is just one for each segment that must be purged.
std::vector<Fold> plan_folds(const std::vector<FoldCandidate>& segments, bool folds_small,
                             uint64_t most_weight);

}  // namespace windrow::index
