#include "pipeline/phases/recovery_phase.h"

#include <fmt/core.h>

#include <span>

#include "base/error.h"
#include "base/quantity.h"
#include "base/stop.h"
#include "pipeline/phases/merge_phase.h"

namespace windrow::pipeline {
namespace {

void report(const DamageError& error) {
    print_diagnostic(fmt::format("{}; that work will be done again", error.what()));
}

/// The uncommitted segments in which this rank's share of the files shows damage.
std::vector<std::string> find_damaged_segments(const Rank& rank) {
    std::vector<std::string> damaged;
    int files = 0;
    for (const index::SegmentRecord& segment :
         std::span(rank.state.segments).subspan(rank.state.committed_segments)) {
        for (const index::StoredFile& file : segment.files()) {
            if (files++ % rank.cluster.size() != rank.cluster.rank() || stop_requested()) continue;
            try {
                index::check_stored_file(rank.request.index, file);
            } catch (const DamageError& error) {
                report(error);
                damaged.push_back(segment.folder());
            }
        }
    }
    return damaged;
}

/// This rank's share of the runs that an earlier job left, less those that are damaged.
std::vector<index::RunSummary> check_runs(const Cluster& cluster, const JobRequest& request,
                                          const JobState& state) {
    std::vector<index::RunSummary> sound;
    for (size_t number = cluster.rank(); number < state.leftover_runs.size(); number += cluster.size()) {
        if (stop_requested()) break;
        const std::string& path = state.leftover_runs[number];
        try {
            const index::Run run = index::open_run(path);
            index::check_stream(run.stream);
            index::check_stored_file(request.index, run.record.catalog);
            index::check_stored_file(request.index, run.record.text);
            sound.push_back({path, run.record, run.stream.sparse_index.size});
        } catch (const DamageError& error) {
            report(error);
        }
    }
    return sound;
}

void merge_leftovers(const Rank& rank) {
    Cluster& cluster = rank.cluster;
    JobState& state = rank.state;
    if (state.leftover_runs.empty() && state.segments.size() == state.committed_segments) return;
    if (cluster.is_first()) {
        std::fputs(fmt::format("Resuming: {} and {} from an earlier job\n",
                               format_count(state.leftover_runs.size(), "run"),
                               format_count(state.segments.size() - state.committed_segments, "segment"))
                       .c_str(),
                   stderr);
    }
    rank.monitor.begin_phase("checking");
    for (const std::string& folder : cluster.all_gather(find_damaged_segments(rank))) {
        std::erase_if(state.segments,
                      [&](const index::SegmentRecord& each) { return each.folder() == folder; });
        if (cluster.is_first()) remove_tree(join_path(rank.request.index, folder));
    }
    std::vector<index::RunSummary> runs = cluster.all_gather(check_runs(cluster, rank.request, state));
    rank.monitor.end_phase();
    stop_job_if(rank, stop_requested());
    if (!runs.empty()) merge_runs(rank, std::move(runs));
}

}  // namespace

void RecoveryPhase::run(const Rank& rank, PhaseResults&) {
    merge_leftovers(rank);
    if (rank.workspace != nullptr) rank.workspace->remove_old_scratch();
}

}  // namespace windrow::pipeline
