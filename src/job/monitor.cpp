#include "job/monitor.h"

#include <ctime>
#include <numeric>

#include "base/error.h"
#include "job/versions.h"

namespace windrow {

struct Monitor::Report {
    uint64_t phase = 0;
    bool ends_phase = false;
    Tally tally;
    RankStatus rank;
    int64_t disk = 0;

    auto members() { return std::tie(phase, ends_phase, tally, rank, disk); }
};

Monitor::Monitor(Cluster& cluster, const JobRequest& request, RankStatus own, uint64_t disk)
    : cluster_(cluster),
      index_(request.index),
      terminal_(request.settings.terminal),
      own_(std::move(own)),
      disk_at_start_(disk),
      disk_at_phase_start_(disk) {
    if (cluster.is_first()) {
        status_ = {.command = request.command,
                   .host = host_name(),
                   .started = std::time(nullptr),
                   .ranks = std::vector<RankStatus>(cluster.size()),
                   .peak_disk = disk,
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

Tally Monitor::end_phase() {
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

void Monitor::add(const Tally& tally) {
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

void Monitor::finish(JobStatus::State state) {
    const std::lock_guard lock(mutex_);
    status_.state = state;
    write();
}

void Monitor::fail(const std::string& error) {
    const std::lock_guard lock(mutex_);
    is_in_phase_ = false;
    try {
        if (!cluster_.is_first()) status_ = read_job_status(index_).value();
    } catch (const std::exception&) {
        return;
    }
    status_.state = JobStatus::State::failed;
    status_.error = error;
    write();
}

void Monitor::run(const std::stop_token& stop) {
    constexpr double seconds_between_writes = 1;
    // However many ranks there are, rank 0 gets at most about a thousand reports a second.
    const double seconds_between_reports = std::max(0.2, cluster_.size() / 1000.0);
    std::unique_lock lock(mutex_);
    while (
        !woken_.wait_for(lock, stop, std::chrono::milliseconds(100), [&] { return stop.stop_requested(); })) {
        if (!is_in_phase_) continue;
        if (since_report_.seconds() >= seconds_between_reports) report(false);
        if (!cluster_.is_first()) continue;
        receive();
        sum_up();
        if (progress_) progress_->update(status_.phases.back().tally);
        if (since_written_.seconds() >= seconds_between_writes * std::max(1, cluster_.size() / 500)) write();
    }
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
    if (tallies_.size() <= report.phase) {
        tallies_.resize(report.phase + 1, std::vector<Tally>(cluster_.size()));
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
    PhaseStatus& phase = status_.phases.back();
    phase.milliseconds = static_cast<uint64_t>(1000 * in_phase_.seconds());
    if (tallies_.size() < phases_begun_) return;
    phase.tally = {};
    for (const Tally& tally : tallies_[phases_begun_ - 1]) phase.tally += tally;
    // One rank's news of freeing may come before another's of taking.
    const int64_t added = std::accumulate(disk_of_ranks_.begin(), disk_of_ranks_.end(), int64_t{0});
    status_.peak_disk = std::max(status_.peak_disk, disk_at_start_ + std::max<int64_t>(added, 0));
}

void Monitor::write() {
    since_written_ = {};
    status_.updated = std::time(nullptr);
    try {
        write_job_status(index_, status_);
    } catch (const SystemError&) {
        // A full disk will stop the job soon enough, with a message that names a file that matters.
    }
}

}  // namespace windrow
