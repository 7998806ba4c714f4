#include "index/format/job_status.h"

#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cmath>
#include <cstdio>
#include <ctime>
#include <numeric>

#include "base/error.h"
#include "base/file.h"
#include "base/time.h"
#include "index/format/claim.h"
#include "index/format/record_file.h"

namespace windrow::index {
namespace {

constexpr std::string_view file_name = "status";

std::optional<JobStatus> read_status_file(const Folder& index) {
    try {
        return read_record_file<JobStatus>(FileKind::status, index, file_name);
    } catch (const DamageError&) {
        throw DamageError(index.path_of(file_name) + " is damaged; the next job will write it anew");
    }
}

double seconds(uint64_t milliseconds) {
    return static_cast<double>(milliseconds) / 1000;
}

void write_phase(JsonWriter& json, const PhaseStatus& phase) {
    const Tally& tally = phase.tally;
    json.key("seconds").real(seconds(phase.milliseconds));
    json.key("files_done").number(tally.files_done).key("files_known").number(tally.files_found);
    json.key("files_unchanged").number(tally.files_unchanged).key("items_done").number(tally.items);
    json.key("items_known").number(tally.items_known());
    json.key("bytes_done").number(tally.bytes_done).key("bytes_known").number(tally.bytes_found);
    json.key("bytes_per_second").real(std::round(phase.bytes_per_second()));
}

void write_times(JsonWriter& json, const std::vector<uint64_t>& milliseconds) {
    json.key("seconds_spent").begin_object();
    for (size_t at = 0; at < milliseconds.size(); ++at)
        json.key(activity_names.at(at)).real(seconds(milliseconds[at]));
    json.end_object();
}

void write_rank(JsonWriter& json, size_t number, const RankStatus& rank) {
    json.begin_object().key("rank").number(number).key("node").string(rank.node).key("tags").begin_array();
    for (const std::string& tag : rank.tags) json.string(tag);
    json.end_array().key("busy").real(std::round(rank.busy() * 100) / 100);
    json.key("activity").string(activity_names.at(static_cast<size_t>(rank.activity)));
    json.key("source").string_or_null(rank.source);
    json.key("seconds_on_source").real(seconds(rank.milliseconds_on_source));
    write_times(json, rank.milliseconds);
    json.end_object();
}

void write_values(JsonWriter& json, std::string_view key, const std::vector<NamedValue>& values) {
    json.key(key).begin_object();
    for (const NamedValue& each : values) json.key(each.name).string(each.value);
    json.end_object();
}

}  // namespace

Tally& Tally::operator+=(const Tally& other) {
    files_found += other.files_found;
    files_done += other.files_done;
    files_unchanged += other.files_unchanged;
    bytes_found += other.bytes_found;
    bytes_done += other.bytes_done;
    items += other.items;
    files_excluded += other.files_excluded;
    folders_excluded += other.folders_excluded;
    return *this;
}

double PhaseStatus::bytes_per_second() const {
    return milliseconds == 0 ? 0 : static_cast<double>(tally.bytes_done) / seconds(milliseconds);
}

std::optional<double> PhaseStatus::seconds_left() const {
    if (bytes_per_second() == 0 || tally.bytes_found < tally.bytes_done) return std::nullopt;
    return static_cast<double>(tally.bytes_found - tally.bytes_done) / bytes_per_second();
}

double RankStatus::busy() const {
    const uint64_t all = std::accumulate(milliseconds.begin(), milliseconds.end(), uint64_t{0});
    return all == 0 ? 0 : 1 - seconds(milliseconds[static_cast<size_t>(Activity::waiting)]) / seconds(all);
}

std::vector<uint64_t> JobStatus::milliseconds() const {
    std::vector<uint64_t> sums(activity_names.size());
    for (const RankStatus& rank : ranks) {
        for (size_t at = 0; at < rank.milliseconds.size(); ++at) sums.at(at) += rank.milliseconds[at];
    }
    return sums;
}

std::string_view name_of(JobStatus::State state) {
    constexpr std::array<std::string_view, 6> names = {"running", "done", "stopped",
                                                       "failed",  "dead", "cancelled"};
    return names.at(static_cast<size_t>(state));
}

std::string host_name() {
    std::array<char, HOST_NAME_MAX + 1> name{};
    ::gethostname(name.data(), HOST_NAME_MAX);
    return name.data();
}

std::optional<JobStatus> read_job_status(const Folder& index) {
    const std::string path = index.path_of(file_name);
    std::optional<JobStatus> status = read_status_file(index);
    const auto is_running = [&] { return status && status->state == JobStatus::State::running; };
    if (index.remote() != nullptr) {
        // No job can go on in a copy.
        if (status && is_running()) status->state = JobStatus::State::dead;
        return status;
    }
    const ClaimState claim = read_claim(index.path()).value_or(ClaimState());
    // A job that is cancelled after it has ended cannot say so itself. One that failed before it began has no
    // phase.
    if (status && !status->phases.empty() && status->state != JobStatus::State::done && claim.job > 0 &&
        claim.cancelled == claim.job && (claim.finished == claim.job || !claim.is_held())) {
        status->state = JobStatus::State::cancelled;
        status->error.clear();
        return status;
    }
    if (claim.status_error != 0) {
        // Unless the status says that the job is running, it is an earlier job's.
        if (!status || !is_running()) status = {.started = static_cast<int64_t>(claim.renewed)};
        status->state = JobStatus::State::failed;
        status->updated = static_cast<int64_t>(claim.renewed);
        errno = static_cast<int>(claim.status_error);
        status->error = SystemError("write", path).what();
    }
    if (!is_running() || claim.is_held()) return status;

    // A job writes how it has ended before it frees the claim, and this node may be slow to see that.
    const bool has_just_ended =
        claim.is_free() && std::time(nullptr) - static_cast<int64_t>(claim.renewed) < 5;
    look_again_until(path, has_just_ended ? Patience::brief : Patience::none, [&] {
        status = read_status_file(index);
        return !is_running();
    });
    if (status && is_running()) status->state = JobStatus::State::dead;
    return status;
}

void write_job_status(const std::string& index, const JobStatus& status) {
    // Not synced: nothing rests on it, and the disk may be busy with runs.
    const std::string path = join_path(index, file_name);
    const std::string unfinished = path + ".new";
    write_file(unfinished, encode_record_file(FileKind::status, status));
    if (std::rename(unfinished.c_str(), path.c_str()) != 0) throw SystemError("write", path);
}

void write_json(JsonWriter& json, const JobStatus& status) {
    json.begin_object().key("state").string(name_of(status.state)).key("command").string(status.command);
    json.key("error").string_or_null(status.error);
    json.key("started").string(format_utc(status.started)).key("updated").string(format_utc(status.updated));
    if (status.state != JobStatus::State::done && !status.phases.empty()) {
        const PhaseStatus& phase = status.phases.back();
        write_phase(json.key("phase").string(phase.name), phase);
        if (const std::optional<double> left = phase.seconds_left())
            json.key("seconds_left").real(std::round(*left));
    } else {
        json.key("phase").string(name_of(status.state));
    }
    json.key("phases").begin_array();
    for (const PhaseStatus& phase : status.phases) {
        write_phase(json.begin_object().key("name").string(phase.name), phase);
        json.end_object();
    }
    write_times(json.end_array(), status.milliseconds());
    json.key("peak_disk_bytes").number(status.peak_disk).key("ranks").begin_array();
    for (size_t number = 0; number < status.ranks.size(); ++number)
        write_rank(json, number, status.ranks[number]);
    write_values(json.end_array(), "settings", status.settings);
    write_values(json, "versions", status.versions);
    json.end_object();
}

}  // namespace windrow::index
