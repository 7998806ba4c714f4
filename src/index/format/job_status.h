#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/activity.h"
#include "base/json.h"
#include "index/format/folder.h"

// What the latest job on an index is doing, or did. Rank 0 rewrites it every few seconds.
namespace windrow::index {

/// How much of a phase is known and done.
struct Tally {
    uint64_t files_found = 0;
    uint64_t files_done = 0;
    uint64_t files_unchanged = 0;
    uint64_t bytes_found = 0;
    uint64_t bytes_done = 0;
    uint64_t items = 0;
    uint64_t files_excluded = 0;
    uint64_t folders_excluded = 0;

    void tagged_fields(auto&& field) {
        field(1, files_found);
        field(2, files_done);
        field(3, files_unchanged);
        field(4, bytes_found);
        field(5, bytes_done);
        field(6, items);
        field(7, files_excluded);
        field(8, folders_excluded);
    }
    /// What a file holds is not known until it is read.
    uint64_t items_known() const { return items + std::max(files_found, files_done) - files_done; }
    Tally& operator+=(const Tally& other);
};

struct PhaseStatus {
    std::string name;
    uint64_t milliseconds = 0;
    Tally tally;

    void tagged_fields(auto&& field) {
        field(1, name);
        field(2, milliseconds);
        field(3, tally);
    }

    double bytes_per_second() const;
    /// At the rate so far, for the bytes known so far.
    std::optional<double> seconds_left() const;
};

struct RankStatus {
    std::string node;
    std::vector<std::string> tags;
    Activity activity = Activity::waiting;
    /// The file in hand, if any, and for how long it has been.
    std::string source;
    uint64_t milliseconds_on_source = 0;
    /// Since the job began, for each of activity_names.
    std::vector<uint64_t> milliseconds;

    void tagged_fields(auto&& field) {
        field(1, node);
        field(2, tags);
        field(3, activity);
        field(4, source);
        field(5, milliseconds_on_source);
        field(6, milliseconds);
    }

    /// The share of its time that it has not waited.
    double busy() const;
};

struct NamedValue {
    std::string name;
    std::string value;

    void tagged_fields(auto&& field) {
        field(1, name);
        field(2, value);
    }
};

struct JobStatus {
    /// `dead` is a job that fell silent while it was running.
    enum class State : uint8_t { running, done, stopped, failed, dead, cancelled };

    State state = State::running;
    std::string command;
    /// Why it failed.
    std::string error;
    /// Rank 0's.
    std::string host;
    /// Seconds since 1970.
    int64_t started = 0;
    int64_t updated = 0;
    /// While it runs, the last is in progress.
    std::vector<PhaseStatus> phases;
    std::vector<RankStatus> ranks;
    /// Of the index and scratch together.
    uint64_t peak_disk = 0;
    std::vector<NamedValue> settings;
    std::vector<NamedValue> versions;

    void tagged_fields(auto&& field) {
        field(1, state);
        field(2, command);
        field(3, error);
        field(4, host);
        field(5, started);
        field(6, updated);
        field(7, phases);
        field(8, ranks);
        field(9, peak_disk);
        field(10, settings);
        field(11, versions);
    }

    /// Of all ranks together, for each of activity_names.
    std::vector<uint64_t> milliseconds() const;
};

std::string_view name_of(JobStatus::State state);
std::string host_name();

/// Nothing if no job has reported there yet.
std::optional<JobStatus> read_job_status(const Folder& index);
void write_job_status(const std::string& index, const JobStatus& status);
/// One object, as `windrow status --json` prints it.
void write_json(JsonWriter& json, const JobStatus& status);

}  // namespace windrow::index
