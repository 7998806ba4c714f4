#include "job/job.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <optional>

#include "base/quantity.h"
#include "base/stop.h"
#include "job/merge_phase.h"
#include "job/progress.h"
#include "job/read_phase.h"
#include "job/settle.h"
#include "job/summary.h"
#include "job/workspace.h"

namespace windrow {
namespace {

/// Collective: runs a step that may fail on any rank. If it does, the user gets one line, not one a rank.
template <class Step>
bool all_succeed(Cluster& cluster, Step step) {
    std::vector<std::string> failures;
    try {
        step();
    } catch (const std::exception& error) {
        failures.emplace_back(error.what());
    }
    failures = cluster.concatenate(failures);
    if (!failures.empty()) print_diagnostic(failures.front());
    return cluster.broadcast(failures.empty());
}

void check_visible(const JobRequest& request, const JobState& state, int rank) {
    // Read and dropped, so that a file that some rank cannot read stops the job before any work.
    read_passwords(request.settings.passwords);
    for (const std::string& path : {join_path(request.index, layout::marker), state.scratch()}) {
        if (!path_exists(path)) {
            throw Error(
                fmt::format("rank {} cannot see {}: the index and scratch must be shared", rank, path));
        }
    }
}

/// This rank's share of the runs that an earlier job left, less those that are damaged.
std::vector<RunSummary> check_leftovers(const Cluster& cluster, const JobRequest& request,
                                        const JobState& state) {
    std::vector<RunSummary> sound;
    for (size_t number = cluster.rank(); number < state.leftover_runs.size(); number += cluster.size()) {
        throw_if_stopped();
        const std::string& path = state.leftover_runs[number];
        try {
            const Run run = open_run(path);
            check_stream(run.stream);
            check_stored_file(request.index, run.record.catalog);
            check_stored_file(request.index, run.record.text);
            sound.push_back({path, run.record, run.stream.guide.size});
        } catch (const DamageError& error) {
            print_diagnostic(fmt::format("{}; that work will be done again", error.what()));
        }
    }
    return sound;
}

/// Merging these first makes all earlier work part of the ledger, and so a resume no different from an
/// update.
void merge_leftovers(Cluster& cluster, const JobRequest& request, JobState& state) {
    if (state.leftover_runs.empty()) return;
    if (cluster.is_first()) {
        fmt::print(stderr, "Resuming: {} from an earlier job\n",
                   format_count(state.leftover_runs.size(), "run"));
    }
    std::vector<RunSummary> runs = cluster.concatenate(check_leftovers(cluster, request, state));
    if (cluster.broadcast(!runs.empty())) merge_runs(cluster, request, state, std::move(runs));
}

}  // namespace

ExitStatus run_job(Cluster& cluster, const JobRequest& request) {
    const Stopwatch stopwatch;
    std::optional<Workspace> workspace;
    const auto open_workspace = [&] {
        if (cluster.is_first()) workspace.emplace(request);
    };
    if (!all_succeed(cluster, open_workspace)) return exit_failed;
    JobState state = cluster.broadcast(workspace ? workspace->state() : JobState());
    ::umask(state.umask);
    if (!all_succeed(cluster, [&] { check_visible(request, state, cluster.rank()); })) return exit_failed;

    merge_leftovers(cluster, request, state);
    if (workspace) workspace->remove_old_scratch();

    Progress progress("Reading", request.settings.terminal);
    Dispatcher dispatcher(cluster, [&](const Tally& tally) { progress.update(tally); });
    ReadResult result = read_sources(request, state, cluster.rank(), dispatcher);
    const Dispatcher::Ending read = dispatcher.finish(stop_requested());
    if (cluster.is_first()) progress.finish(read.total);
    if (cluster.broadcast(read.stopped_early)) {
        if (cluster.is_first()) print_diagnostic(stopped_message);
        return exit_stopped;
    }

    std::vector<RunSummary> runs = cluster.concatenate(std::move(result.runs));
    // Even an index of nothing has one database, so that Xapian's tools can open it.
    if (cluster.broadcast(!runs.empty() || state.segments.empty()))
        merge_runs(cluster, request, state, std::move(runs));

    const std::vector<RowRef> unchanged = cluster.concatenate(std::move(result.unchanged));
    ExitStatus status = exit_done;
    if (workspace) {
        const Settlement settlement = settle(request, state, unchanged);
        workspace->commit(settlement.manifest);
        status = print_summary(request, read.total, settlement, stopwatch.seconds());
    }
    return cluster.broadcast(status);
}

}  // namespace windrow
