#include "pipeline/status/monitor.h"

#include <algorithm>
#include <ctime>
#include <numeric>
#include <utility>

#include "base/error.h"
#include "base/stop.h"
#include "pipeline/status/versions.h"

namespace windrow::pipeline {

struct Monitor::Report {
    uint64_t phase = 0;
    bool ends_phase = false;
    index::Tally tally;
    index::RankStatus rank;
    int64_t disk = 0;
    /// Set by a rank that cannot go on, which reports nothing else with it.
    std::string failure;

    auto members() { return std::tie(phase, ends_phase, tally, rank, disk, failure); }
};

Monitor::Monitor(Cluster& cluster, const JobRequest& request, index::RankStatus own, Workspace* workspace)
    : cluster_(cluster),
      index_(request.index),
      terminal_(request.settings.terminal),
      is_reindex_(request.kind == JobKind::reindex),
      transaction_(workspace == nullptr ? nullptr : &workspace->transaction()),
      own_(std::move(own)),
      disk_at_start_(workspace == nullptr ? 0 : workspace->disk_in_use()),
      disk_at_phase_start_(disk_at_start_) {
    if (cluster.is_first()) {
        status_ = {.command = request.command(),
                   .host = index::host_name(),
                   .started = std::time(nullptr),
                   .ranks = std::vector<index::RankStatus>(cluster.size()),
                   .peak_disk = disk_at_start_,
                   .settings = request.listed_settings,
                   .versions = list_versions()};
        disk_of_ranks_.resize(cluster.size());
    }
    thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

void Monitor::begin_phase(std::string_view name, std::string_view title) {
    const std::scoped_lock lock(mutex_, own_mutex_);
    tally_ = {};
    ++phases_begun_;
    is_in_phase_ = true;
    in_phase_ = {};
    if (!cluster_.is_first()) return;
    status_.phases.push_back({std::string(name)});
    if (!title.empty()) progress_.emplace(title, terminal_);
    write();
}

index::Tally Monitor::end_phase() {
    const Doing waiting(Activity::waiting);
    std::unique_lock lock(mutex_);
    report(true);
    if (!cluster_.is_first()) {
        is_in_phase_ = false;
        return {};
    }
    for (Backoff backoff; receive(), ranks_ended_[phases_begun_ - 1] < cluster_.size(); lock.lock()) {
        lock.unlock();
        backoff.wait();
    }
    is_in_phase_ = false;
    sum_up();
    disk_at_phase_start_ =
        disk_at_start_ + std::accumulate(disk_of_ranks_.begin(), disk_of_ranks_.end(), int64_t{0});
    if (progress_) progress_->finish(status_.phases.back().tally);
    progress_.reset();
    return status_.phases.back().tally;
}

void Monitor::add(const index::Tally& tally) {
    const std::lock_guard lock(own_mutex_);
    tally_ += tally;
}

void Monitor::note_source(std::string_view source) {
    const std::lock_guard lock(own_mutex_);
    own_.source = source;
    on_source_ = {};
}

void Monitor::note_disk_peak(uint64_t bytes) {
    const std::lock_guard lock(mutex_);
    status_.peak_disk = std::max(status_.peak_disk, disk_at_phase_start_ + bytes);
}

void Monitor::finish(index::JobStatus::State state, const std::string& error) {
    const std::lock_guard lock(mutex_);
    status_.state = state;
    status_.error = error;
    write();
}

void Monitor::abort(const std::string& error) {
    if (cluster_.is_first()) {
        const std::lock_guard lock(mutex_);
        abort_as_first(error);
    }
    cluster_.send(0, Tag::status, pack(Report{.failure = error}));
    // Rank 0 ends this process, unless it is stuck itself.
    std::this_thread::sleep_for(std::chrono::minutes(5));
    print_diagnostic(error);
    cluster_.abort(exit_failed);
}

void Monitor::run(const std::stop_token& stop) {
    constexpr double seconds_between_writes = 1;
    // However many ranks there are, rank 0 gets at most about a thousand reports a second.
    const double seconds_between_reports = std::max(0.2, cluster_.size() / 1000.0);
    std::unique_lock lock(mutex_);
    while (
        !woken_.wait_for(lock, stop, std::chrono::milliseconds(100), [&] { return stop.stop_requested(); })) {
        if (cluster_.is_first()) {
            receive();
            if (!failure_.empty()) abort_as_first(failure_);
            watch_claim();
        } else if (cluster_.try_receive(0, Tag::status)) {
            request_stop();
        }
        if (!is_in_phase_) continue;
        if (since_report_.seconds() >= seconds_between_reports) report(false);
        if (!cluster_.is_first()) continue;
        sum_up();
        if (progress_) progress_->update(status_.phases.back().tally);
        if (since_written_.seconds() >= seconds_between_writes * std::max(1, cluster_.size() / 500)) write();
    }
}

void Monitor::watch_claim() {
    if (transaction_->claim().is_cancelled()) stop_all_ranks();
    if (!transaction_->claim().is_lost()) return;
    // The status and the scratch belong to the new writer now.
    print_diagnostic(index::lost_claim_message(index_));
    cluster_.abort(exit_failed);
}

void Monitor::stop_all_ranks() {
    if (std::exchange(has_stopped_ranks_, true)) return;
    request_stop();
    for (int rank = 1; rank < cluster_.size(); ++rank) cluster_.start_sending(rank, Tag::status, {});
}

void Monitor::abort_as_first(const std::string& error) {
    print_diagnostic(error);
    if (is_reindex_) {
        // The next reindex starts over, so this one's files go, once no rank adds to them.
        stop_all_ranks();
        const auto is_idle = [](const index::RankStatus& rank) { return rank.activity == Activity::waiting; };
        for (int look = 0; look < 60 && cluster_.size() > 1; ++look) {
            std::this_thread::sleep_for(std::chrono::milliseconds(500 + cluster_.size()));
            receive();
            status_.ranks.front().activity = current_activity();
            if (std::ranges::all_of(status_.ranks, is_idle)) break;
        }
        try {
            transaction_->roll_back();
        } catch (const Error&) {
            // The next job removes what is left.
        }
    }
    status_.state = index::JobStatus::State::failed;
    status_.error = error;
    // On a full disk only the claim can tell of the failure, as changing it takes no space.
    transaction_->claim().release(write());
    cluster_.abort(exit_failed);
}

void Monitor::report(bool ends_phase) {
    since_report_ = {};
    Report news{phases_begun_ - 1, ends_phase};
    {
        const std::lock_guard lock(own_mutex_);
        news.tally = tally_;
        news.rank = own_;
        if (!own_.source.empty())
            news.rank.milliseconds_on_source = static_cast<uint64_t>(1000 * on_source_.seconds());
    }
    const auto spent = milliseconds_spent();
    news.rank.milliseconds.assign(spent.begin(), spent.end());
    news.rank.activity = current_activity();
    news.disk = disk_held();
    if (cluster_.is_first()) {
        take(0, std::move(news));
    } else {
        cluster_.send(0, Tag::status, pack(news));
    }
}

void Monitor::take(int rank, Report report) {
    if (!report.failure.empty()) {
        if (failure_.empty()) failure_ = std::move(report.failure);
        status_.ranks[rank].activity = Activity::waiting;
        return;
    }
    if (tallies_.size() <= report.phase) {
        tallies_.resize(report.phase + 1, std::vector<index::Tally>(cluster_.size()));
        ranks_ended_.resize(report.phase + 1);
    }
    tallies_[report.phase][rank] = report.tally;
    ranks_ended_[report.phase] += report.ends_phase ? 1 : 0;
    status_.ranks[rank] = std::move(report.rank);
    disk_of_ranks_[rank] = report.disk;
}

void Monitor::receive() {
    while (const std::optional<Cluster::Message> message = cluster_.try_receive(Cluster::anyone, Tag::status))
        take(message->from, unpack<Report>(message->bytes));
}

void Monitor::sum_up() {
    index::PhaseStatus& phase = status_.phases.back();
    phase.milliseconds = static_cast<uint64_t>(1000 * in_phase_.seconds());
    if (tallies_.size() < phases_begun_) return;
    phase.tally = {};
    for (const index::Tally& tally : tallies_[phases_begun_ - 1]) phase.tally += tally;
    // One rank's news of freeing may come before another's of taking.
    const int64_t added = std::accumulate(disk_of_ranks_.begin(), disk_of_ranks_.end(), int64_t{0});
    status_.peak_disk = std::max(status_.peak_disk, disk_at_start_ + std::max<int64_t>(added, 0));
}

int Monitor::write() {
    since_written_ = {};
    status_.updated = std::time(nullptr);
    try {
        // After a stall, the status may be another job's.
        transaction_->claim().renew();
        index::write_job_status(index_, status_);
        return 0;
    } catch (const SystemError& error) {
        // A full disk will stop the job soon enough, with a message that names a file that matters.
        return error.code();
    } catch (const Error&) {
        return 0;
    }
}

}  // namespace windrow::pipeline
