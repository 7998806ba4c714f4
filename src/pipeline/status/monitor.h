#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "index/format/job_status.h"
#include "pipeline/config/request.h"
#include "pipeline/mpi/cluster.h"
#include "pipeline/recovery/workspace.h"
#include "pipeline/status/progress.h"

namespace windrow::pipeline {

/// Tells the user how the job is going: on standard error, and in the file that `windrow status` reads. Each
/// rank reports from a thread of its own, so the news is fresh however long the rank is stuck on one item.
/// The same threads pass on a failure or a cancellation.
class Monitor {
  public:
    /// `workspace` is rank 0's, and null on other ranks.
    Monitor(Cluster& cluster, const JobRequest& request, index::RankStatus own, Workspace* workspace);

    /// `title` is for standard error; a phase without one is not shown there.
    void begin_phase(std::string_view name, std::string_view title = {});
    /// Collective. Rank 0 gets the phase's total.
    index::Tally end_phase();

    void add(const index::Tally& tally);
    /// Empty for none.
    void note_source(std::string_view source);
    /// On rank 0: the job's use of disk has been this much above what it was when the phase began.
    void note_disk_peak(uint64_t bytes);

    /// On rank 0, once the last phase has ended.
    void finish(index::JobStatus::State state, const std::string& error = {});
    /// On any rank that cannot go on. Rank 0 reports the error, and then ends all ranks.
    [[noreturn]] void abort(const std::string& error);

  private:
    struct Report;

    void run(const std::stop_token& stop);
    void watch_claim();
    void stop_all_ranks();
    [[noreturn]] void abort_as_first(const std::string& error);
    void report(bool ends_phase);
    void take(int rank, Report report);
    void receive();
    void sum_up();
    /// Returns an errno, or 0.
    int write();

    Cluster& cluster_;
    std::string index_;
    bool terminal_;
    bool is_reindex_;
    index::Transaction* transaction_;

    /// Guards what the main thread notes.
    std::mutex own_mutex_;
    index::RankStatus own_;
    index::Tally tally_;
    Stopwatch on_source_;

    /// Guards all the rest, and keeps reports in order.
    std::mutex mutex_;
    size_t phases_begun_ = 0;
    bool is_in_phase_ = false;
    bool has_stopped_ranks_ = false;
    /// The first error that another rank has reported.
    std::string failure_;
    Stopwatch in_phase_;
    Stopwatch since_report_;
    Stopwatch since_written_;
    std::optional<Progress> progress_;
    index::JobStatus status_;
    /// By phase and rank, since a rank may run ahead.
    std::vector<std::vector<index::Tally>> tallies_;
    std::vector<int> ranks_ended_;
    std::vector<int64_t> disk_of_ranks_;
    uint64_t disk_at_start_;
    uint64_t disk_at_phase_start_;

    std::condition_variable_any woken_;
    std::jthread thread_;
};

}  // namespace windrow::pipeline
