#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

// Which runs go into which segment, and which ranks merge it. The ranks of a team write the same files, so a
// team never spans nodes: several clients that write one file are slow, and each caches a wrong size for it.
namespace windrow::index {

struct Team {
    /// The first of them completes each segment.
    std::vector<int> ranks;
    /// The numbers of the segments that the team merges, in turn.
    std::vector<size_t> segments;
};

struct MergePlan {
    /// Each segment takes the next so many runs. There is at least one segment.
    std::vector<size_t> runs_in_segments;
    std::vector<Team> teams;
};

/// `words_of_runs` counts each row as a word too, so that `most_words` in a segment also bounds its docids.
/// `nodes_of_ranks` has equal numbers for the ranks of one node.
MergePlan plan_merge(const std::vector<uint64_t>& words_of_runs, const std::vector<uint64_t>& nodes_of_ranks,
                     uint64_t most_words);

}  // namespace windrow::index
