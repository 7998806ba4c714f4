#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/time.h"
#include "extract/identify/reader_versions.h"
#include "index/write/invert/run_builder.h"
#include "pipeline/config/request.h"
#include "pipeline/recovery/workspace.h"

namespace windrow::pipeline {

/// Keeps a rank's rows, and the journal entries of the work units that they came from, and commits both as
/// runs.
class RunKeeper {
  public:
    RunKeeper(const JobRequest& request, const JobState& state, int rank)
        : request_(request), state_(state), rank_(rank) {}

    uint64_t make_serial();

    /// `readers` are the versions of the readers that make the work unit's rows. Both must live until its
    /// last record.
    void begin(const WorkUnit& unit, const std::string& readers = extract::reader_versions());
    const WorkUnit& unit() const { return *unit_; }
    void add(const Row& row);
    void note_handed_off(uint64_t spill);
    /// Adds a journal entry for the rows since the last one, unless the work unit has not moved.
    void record(UnitProgress progress);
    void record_finished(const UnitProgress& progress);
    /// A work unit for what is left after the last record.
    WorkUnit rest() const;
    /// The spill file goes when the work on it is committed.
    void remove_at_commit(uint64_t spill) { spills_done_.push_back(spill); }

    bool is_commit_due() const;
    /// Requires that all rows are accounted for. At the end of the phase no spill file is needed any more.
    void commit(bool keeps_spills = true);

    std::vector<index::RunSummary> take_runs() { return std::move(runs_); }

  private:
    index::RunBuilder& run();
    bool is_run_full() const;
    void add_entry();

    const JobRequest& request_;
    const JobState& state_;
    int rank_;
    uint64_t serials_ = 0;
    const WorkUnit* unit_ = nullptr;
    UnitProgress recorded_;
    index::JournalEntry entry_;
    std::optional<index::RunBuilder> run_;
    Stopwatch uncommitted_;
    std::vector<uint64_t> spills_handed_off_;
    std::vector<uint64_t> spills_done_;
    std::vector<index::RunSummary> runs_;
};

}  // namespace windrow::pipeline
