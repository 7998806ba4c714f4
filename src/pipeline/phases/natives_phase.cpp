#include "pipeline/phases/natives_phase.h"

#include <fmt/core.h>

#include "base/quantity.h"
#include "pipeline/natives/keeper.h"

namespace windrow::pipeline {

void NativesPhase::run(const Rank& rank, PhaseResults& results) {
    const JobRequest& request = rank.request;
    const bool is_reindex = request.kind == JobKind::reindex;
    const bool purges = is_reindex || request.settings.prune;
    if (rank.cluster.is_first() && !is_reindex) adopt_native_store(request.index, request.settings.natives);
    if (!rank.cluster.broadcast(rank.cluster.is_first() && index::has_natives(request.index))) return;
    rank.monitor.begin_phase("copying", "Copying natives");
    const Doing doing(Activity::reading);
    const CopyReport report =
        keep_natives(rank.cluster, {.index = request.index,
                                    .manifest = results.manifest,
                                    .memory = request.settings.memory,
                                    .purges = purges,
                                    .purges_store = request.settings.natives.purges_store,
                                    .reads_sources = !is_reindex,
                                    .note = [&](const index::Tally& tally) { rank.monitor.add(tally); },
                                    .check_claim = [&] { rank.workspace->transaction().claim().renew(); }});
    rank.monitor.end_phase();
    results.summary.natives_copied = report.files;
    for (const std::string& example : report.examples) print_diagnostic(example);
    if (report.failures > report.examples.size())
        print_diagnostic(fmt::format("and so for {} in all; `windrow verify` lists them",
                                     format_count(report.failures, "file")));
    if (purges && report.unused > 0) {
        print_diagnostic(
            fmt::format("the store still holds {} of removed items, since a copy or backup of this index may "
                        "need them; if none does, run `windrow reindex` with --purge-store",
                        format_count(report.unused, "native")));
    }
    results.summary.lacks_natives =
        report.failures > 0 && (is_reindex || request.settings.natives.are_wanted());
    stop_job_if(rank, report.was_stopped);
}

}  // namespace windrow::pipeline
