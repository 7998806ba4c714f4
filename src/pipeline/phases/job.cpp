#include "pipeline/phases/job.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <memory>
#include <optional>

#include "base/shared_files.h"
#include "extract/source/s3/objects.h"
#include "model/url.h"
#include "pipeline/mining/annotate_phase.h"
#include "pipeline/mining/cluster_phase.h"
#include "pipeline/mining/import_phase.h"
#include "pipeline/mining/item_annotator.h"
#include "pipeline/mpi/failure.h"
#include "pipeline/natives/keeper.h"
#include "pipeline/phases/commit_phase.h"
#include "pipeline/phases/fold_phase.h"
#include "pipeline/phases/merge_phase.h"
#include "pipeline/phases/move_phase.h"
#include "pipeline/phases/natives_phase.h"
#include "pipeline/phases/read_phase.h"
#include "pipeline/phases/recovery_phase.h"
#include "pipeline/phases/reindex_phase.h"
#include "pipeline/phases/resolve_phase.h"
#include "pipeline/schedule/tags.h"
#include "pipeline/status/summary.h"

namespace windrow::pipeline {
namespace {

/// Collective: runs a step that may fail on any rank. If it does, the user gets one line, not one a rank.
template <class Step>
ExitStatus run_on_all(Cluster& cluster, const JobRequest& request, std::optional<Workspace>& workspace,
                      Step step) {
    const std::optional<Failure> failure = first_failure(cluster, step);
    if (failure && cluster.is_first()) print_diagnostic(failure->message);
    if (failure && workspace) workspace->record_failure(request, failure->message);
    // No rank may end before the failure is recorded.
    return cluster.broadcast(failure ? failure->status : exit_done);
}

void check_visible(const JobRequest& request, const JobState& state, int rank) {
    // Read and dropped, so that a file that some rank cannot read stops the job before any work.
    extract::read_passwords(request.settings.passwords);
    extract::open_known_set(request.settings.extract.known);
    std::vector paths = {state.scratch(), state.spills(), state.in_hand_notes(), state.parser_scratch(),
                         join_path(request.index, index::layout::marker)};
    for (const std::string_view folder : index::layout::data_folders)
        paths.push_back(join_path(request.index, folder));
    for (const std::string& path : paths) {
        if (!await_file(path)) {
            throw Error(
                fmt::format("rank {} cannot see {}: the index and scratch must be shared", rank, path));
        }
    }
}

/// A program that cannot even start would otherwise fail on every item.
void try_out_annotator(const JobRequest& request) {
    const Settings& settings = request.settings;
    for (const std::vector<std::string>& command :
         {settings.extract.formats.annotator, settings.annotation.command}) {
        if (!command.empty()) TimedAnnotator(command, settings).try_out();
    }
}

std::vector<std::unique_ptr<Phase>> list_phases(const JobRequest& request) {
    const JobKind kind = request.kind;
    std::vector<std::unique_ptr<Phase>> phases;
    phases.push_back(std::make_unique<RecoveryPhase>());
    if (kind == JobKind::reindex) {
        phases.push_back(std::make_unique<ReindexPhase>());
    } else if (kind == JobKind::move) {
        phases.push_back(std::make_unique<MovePhase>());
    } else if (!request.is_mining()) {
        phases.push_back(std::make_unique<ReadPhase>());
    }
    phases.push_back(std::make_unique<MergePhase>());
    phases.push_back(std::make_unique<ResolvePhase>());
    phases.push_back(std::make_unique<FoldPhase>());
    if (kind == JobKind::annotate || !request.settings.annotation.fields.empty())
        phases.push_back(std::make_unique<AnnotatePhase>());
    if (kind == JobKind::import) phases.push_back(std::make_unique<ImportPhase>());
    if (kind == JobKind::cluster) phases.push_back(std::make_unique<ClusterPhase>());
    phases.push_back(std::make_unique<CommitPhase>());
    if (kind != JobKind::ocr && kind != JobKind::move && !request.is_mining())
        phases.push_back(std::make_unique<NativesPhase>());
    return phases;
}

/// Collective. Rank 0 gets the job's exit status.
ExitStatus run_phases(const Rank& rank, const Stopwatch& stopwatch, PhaseResults& results) {
    try {
        for (const std::unique_ptr<Phase>& phase : list_phases(rank.request)) phase->run(rank, results);
        if (results.is_cut_short) return exit_stopped;
    } catch (const JobStopped&) {
        return exit_stopped;
    }
    return rank.cluster.is_first() ? print_summary(rank.request, results.summary, stopwatch.seconds())
                                   : exit_done;
}

/// On rank 0, once the other ranks have written their last: records how the job has ended.
ExitStatus conclude(const JobRequest& request, index::Transaction& transaction, Monitor& monitor,
                    ExitStatus status, const std::string& failure) {
    using State = index::JobStatus::State;
    if (status == exit_failed) {
        monitor.finish(State::failed, failure.empty() ? "some natives could not be copied" : failure);
    } else if (status != exit_stopped) {
        monitor.finish(State::done);
    } else if (transaction.claim().renew().needs_rollback()) {
        transaction.roll_back();
        print_diagnostic("the job was cancelled, and its work discarded");
        monitor.finish(State::cancelled);
        return exit_failed;
    } else {
        // The next reindex starts over, so this one's files would only fill the disk.
        if (request.kind == JobKind::reindex) transaction.roll_back();
        print_diagnostic(stopped_message);
        monitor.finish(State::stopped);
    }
    return status;
}

}  // namespace

ExitStatus run_job(Cluster& cluster, const JobRequest& request) {
    const Stopwatch stopwatch;
    const std::vector<Tags> tags = gather_tags(cluster, request.settings);
    extract::Steering steering;
    std::optional<Workspace> workspace;
    ExitStatus status = run_on_all(cluster, request, workspace, [&] {
        steering = plan_steering(request.settings, tags, cluster.rank());
        if (!cluster.is_first()) return;
        for (const std::string& input : request.inputs) {
            if (is_url(input)) extract::s3::check_exists(input);
        }
        if (is_url(request.move.to)) extract::s3::check_exists(request.move.to);
        try_out_annotator(request);
        workspace.emplace(request);
        if (request.kind == JobKind::index)
            check_native_store(request.index, request.settings.natives, request.inputs);
    });
    if (status != exit_done) return status;
    JobState state = cluster.broadcast(workspace ? workspace->state() : JobState());
    ::umask(state.umask);
    status = run_on_all(cluster, request, workspace, [&] { check_visible(request, state, cluster.rank()); });
    if (status != exit_done) return status;

    Workspace* const own_workspace = workspace ? &*workspace : nullptr;
    Monitor monitor(cluster, request, {node_name(), steering.own_tags}, own_workspace);
    try {
        PhaseResults results;
        status =
            run_phases({cluster, request, state, monitor, tags, steering, own_workspace}, stopwatch, results);
        if (workspace)
            status = conclude(request, workspace->transaction(), monitor, status, results.summary.failure);
    } catch (const std::exception& error) {
        monitor.abort(error.what());
    }
    return cluster.broadcast(status);
}

}  // namespace windrow::pipeline
