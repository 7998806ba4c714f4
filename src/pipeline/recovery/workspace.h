#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "base/file.h"
#include "index/write/transaction.h"
#include "pipeline/config/request.h"
#include "pipeline/recovery/in_hand.h"

namespace windrow::pipeline {

/// What every rank needs to know to begin.
struct JobState {
    uint64_t generation = 0;
    /// Of the manifest that the job found, and the number of its segments.
    uint64_t committed_generation = 0;
    uint64_t committed_segments = 0;
    /// Its work replaces all segments or is worth nothing, so its names are marked.
    bool is_reindex = false;
    uint32_t umask = 0;
    /// The index's scratch folder. Each job works in a folder of its own inside it.
    std::string scratch_root;
    /// The committed segments, then those that a job finished before it was killed.
    std::vector<index::SegmentRecord> segments;
    /// Runs that a killed job left unmerged.
    std::vector<std::string> leftover_runs;
    /// What the ranks of killed jobs had in hand, sorted by id.
    std::vector<ItemInHand> in_hand_at_crash;
    /// As they are committed.
    std::vector<index::SideColumnRecord> side_columns;
    /// With the roots of this job, and of the killed jobs whose work it takes over.
    index::Places places;

    auto members() {
        return std::tie(generation, committed_generation, committed_segments, is_reindex, umask, scratch_root,
                        segments, leftover_runs, in_hand_at_crash, side_columns, places);
    }

    std::string scratch() const;
    // These folders of scratch pass from a killed job to the next.
    std::string spills() const { return join_path(scratch_root, "packets"); }
    std::string in_hand_notes() const { return join_path(scratch_root, "suspects"); }
    std::string parser_scratch() const { return join_path(scratch_root, "parsers"); }
    /// A name for this job's files and segments, which sort by job and then by number.
    std::string name(uint64_t number) const;
    /// The same for a segment that replaces others. It is marked, as no later job may take it over.
    std::string replacement_name(uint64_t number) const;
};

/// Rank 0's hold on an index folder and its scratch.
class Workspace {
  public:
    /// Throws if the folder is not Windrow's, or another job is writing to it.
    explicit Workspace(const JobRequest& request);

    const JobState& state() const { return state_; }

    /// Of the segments and scratch that the job found.
    uint64_t disk_in_use() const;

    /// Call once all leftover runs are merged or found damaged.
    void remove_old_scratch() const;
    /// For a job that fails before its first phase: says so in the index's status.
    void record_failure(const JobRequest& request, const std::string& error);
    /// As index::Transaction::commit. Returns false if the job has been cancelled.
    bool commit(const JobRequest& request, const index::Manifest& manifest, bool purges);
    index::Transaction& transaction() { return transaction_; }

  private:
    void begin(const JobRequest& request);
    void find_earlier_work();
    void adopt_segment(const std::string& name, std::set<std::string>& merged_runs);

    std::string index_;
    index::Transaction transaction_;
    JobState state_;
};

}  // namespace windrow::pipeline
