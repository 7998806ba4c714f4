#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "apps/serve/http.h"
#include "apps/serve/job_order.h"
#include "apps/serve/job_runners.h"
#include "base/file.h"
#include "base/time.h"
#include "index/format/claim.h"
#include "index/format/job_status.h"

namespace windrow::apps {

/// Of the latest job on an index, however it was started. One that a crash has damaged counts as none.
std::optional<index::JobStatus> latest_status(const index::Folder& index);

struct Job {
    enum class State : uint8_t { queued, running, done, failed, cancelled };

    std::string key;
    /// Its place among all that were submitted.
    uint64_t number = 0;
    JobOrder order;
    State state = State::queued;
    /// Seconds since 1970. It starts when it is handed to its runner, and may then wait in Slurm's queue.
    int64_t submitted = 0;
    int64_t started = 0;
    int64_t ended = 0;
    bool uses_slurm = false;
    std::string runner_id;
    std::string error;
    /// Tells the status that an earlier job left in the index from this one's.
    std::string earlier_status;
    /// The last that it reported. It has no phases until then.
    index::JobStatus progress;
    std::vector<std::string> nodes;

    void tagged_fields(auto&& field) {
        field(1, key);
        field(2, number);
        field(3, order);
        field(4, state);
        field(5, submitted);
        field(6, started);
        field(7, ended);
        field(8, uses_slurm);
        field(9, runner_id);
        field(10, error);
        field(11, earlier_status);
        field(12, progress);
        field(13, nodes);
    }

    bool has_begun() const { return !progress.phases.empty(); }
    bool has_ended() const { return state > State::running; }
};

/// The jobs that requests have submitted. An index has one writer, so they run one at a time, in order.
/// Each has a folder in INDEX.jobs, from which a later server takes it over.
class Jobs {
  public:
    explicit Jobs(JobRules rules);

    const JobRules& rules() const { return rules_; }

    Response submit(const Request& request);
    Response list(const Request& request) const;
    Response get(std::string_view key) const;
    Response cancel(std::string_view key) const;

    /// Starts, watches and stops jobs. One thread calls it every moment or so, and no request waits for it.
    void advance();

  private:
    std::string folder_of(const Job& job) const { return join_path(folder_, job.key); }
    Job find(std::string_view key) const;
    bool is_cancelled(const Job& job) const;
    void save(const Job& job);
    void start(Job& job);
    bool is_latest_writer(const Job& job) const;
    void stop(const Job& job, const JobRunner& runner, JobRunner::Stage stage) const;
    void discard_work(const Job& job) const;
    void watch(Job& job);
    void write(JsonWriter& json, const Job& job) const;

    JobRules rules_;
    std::string folder_;
    index::Claim claim_;
    Stopwatch since_look_;

    mutable std::mutex mutex_;
    std::mutex submission_mutex_;
    /// By number.
    std::map<uint64_t, Job> jobs_;
};

}  // namespace windrow::apps
