#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "pipeline/config/request.h"
#include "pipeline/phases/rank.h"
#include "search/columns/likeness.h"

namespace windrow::pipeline {

/// What the index holds after a job, and what the job could not read.
struct Census {
    /// The number of items with each status.
    std::vector<uint64_t> by_status;
    /// The number of sources under the job's paths that could not be wholly read, and the first few by name.
    /// They count also if the index keeps an earlier version in their place.
    uint64_t unreadable = 0;
    std::map<std::string, std::string> unreadable_reasons;
    /// The job has rules for records, and none fits any file.
    bool lacks_records = false;
};

/// What a job has done.
struct JobSummary {
    index::Tally read;
    /// The number of unchanged files that were read again, because one of their readers has changed.
    uint64_t outdated = 0;
    /// The number of sources under the job's paths that no longer exist, and the first few of them.
    uint64_t gone = 0;
    std::vector<std::string> gone_examples;
    /// The records that a later one has replaced or deleted.
    uint64_t records_replaced = 0;
    Census census;
    /// Nothing if the index keeps no natives.
    std::optional<uint64_t> natives_copied;
    /// The job was asked for natives, and some file could not be copied.
    bool lacks_natives = false;
    /// The items that have got new fields, if the job adds any.
    std::optional<uint64_t> annotated;
    std::vector<search::ClusterSummary> clusters;
    /// Unless empty, why the job has failed although it has committed.
    std::string failure;
};

/// Collective, and the result is for rank 0.
Census count_statuses(const Rank& rank, const index::Manifest& manifest);

/// Prints what the job did and what the index now holds, by status. Returns the job's exit status.
ExitStatus print_summary(const JobRequest& request, const JobSummary& summary, double seconds);

}  // namespace windrow::pipeline
