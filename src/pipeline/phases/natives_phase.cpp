#include "pipeline/phases/natives_phase.h"

#include <fmt/core.h>

#include "base/quantity.h"
#include "pipeline/natives/keeper.h"

namespace windrow::pipeline {

ExitStatus update_natives(const Rank& rank, Settlement& settlement) {
    const JobRequest& request = rank.request;
    if (rank.cluster.is_first() && !request.inputs.empty())
        adopt_native_store(request.index, request.settings.natives);
    if (!rank.cluster.broadcast(request.ocr_query.empty() && rank.cluster.is_first() &&
                                index::has_natives(request.index)))
        return exit_done;
    rank.monitor.begin_phase("copying", "Copying natives");
    const Doing doing(Activity::reading);
    const CopyReport report =
        keep_natives(rank.cluster, {.index = request.index,
                                    .manifest = settlement.manifest,
                                    .memory = request.settings.memory,
                                    .purges = request.is_reindex(),
                                    .purges_store = request.settings.natives.purges_store,
                                    .reads_sources = !request.is_reindex(),
                                    .note = [&](const index::Tally& tally) { rank.monitor.add(tally); },
                                    .check_claim = [&] { rank.workspace->transaction().claim().renew(); }});
    rank.monitor.end_phase();
    settlement.natives_copied = report.files;
    for (const std::string& example : report.examples) print_diagnostic(example);
    if (report.failures > report.examples.size())
        print_diagnostic(fmt::format("and so for {} in all; `windrow verify` lists them",
                                     format_count(report.failures, "file")));
    if (request.is_reindex() && report.unused > 0) {
        print_diagnostic(
            fmt::format("the store still holds {} of removed items, since a copy or backup of this index may "
                        "need them; if none does, run `windrow reindex` with --purge-store",
                        format_count(report.unused, "native")));
    }
    const bool has_failed =
        report.failures > 0 && (request.is_reindex() || request.settings.natives.are_wanted());
    return rank.cluster.broadcast(report.was_stopped ? exit_stopped : has_failed ? exit_failed : exit_done);
}

}  // namespace windrow::pipeline
