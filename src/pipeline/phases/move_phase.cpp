#include "pipeline/phases/move_phase.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/quantity.h"
#include "base/record.h"
#include "base/stop.h"
#include "index/format/places.h"
#include "index/format/unfinished.h"
#include "pipeline/recovery/move_survey.h"

namespace windrow::pipeline {
namespace {

/// Empty if the move may go ahead.
std::string find_objection(const Rank& rank, const MoveFindings& found) {
    const MoveRequest& move = rank.request.move;
    const auto is_concerned = [&](const index::Root& root) { return is_within(root.path, move.from); };
    if (found.sources == 0 && std::ranges::none_of(rank.state.places.roots, is_concerned))
        return fmt::format("{} has no source at {}", rank.request.index, move.from);
    if (found.is_renamed_file)
        return fmt::format("{} is a file, so it must keep its name, which is part of its item", move.from);
    if (!found.in_the_way.empty()) {
        return fmt::format("{} is in the index already; move to a place that holds no other sources",
                           found.in_the_way);
    }
    const bool is_incomplete = found.left_behind > 0 || 2 * found.absent > found.sources;
    if (!is_incomplete || move.is_forced) return {};
    return fmt::format(
        "{} lacks {} of the {} indexed at {}, so nothing was changed: {}. Copy them, or give --force",
        move.to, format_count(found.absent), format_count(found.sources, "file"), move.from, found.example);
}

/// Collective. Rank 0 throws if the move is refused.
MoveFindings survey(const Rank& rank, const index::Index& index, bool reads_files,
                    std::vector<SignatureEntry>& signatures) {
    MoveFindings own;
    try {
        own = survey_move(rank, index, reads_files, signatures);
    } catch (const Stopped&) {
        // All ranks stop together, below.
    }
    if (rank.cluster.any(stop_requested())) {
        rank.monitor.end_phase();
        throw JobStopped();
    }
    MoveFindings all;
    rank.cluster.collect(std::move(own), [&](const MoveFindings& some) { all.add(some); });
    if (rank.workspace != nullptr) {
        if (const std::string objection = find_objection(rank, all); !objection.empty()) {
            // The work of a stopped job must stay for that job.
            if (rank.state.segments.size() == rank.state.committed_segments &&
                index::read_unfinished(rank.request.index).empty())
                rank.workspace->transaction().roll_back();
            throw Error(objection);
        }
    }
    return rank.cluster.broadcast(all);
}

/// Collective. Each rank writes the signatures for one range of keys.
void store_signatures(const Rank& rank, std::vector<SignatureEntry> signatures) {
    std::vector<std::vector<SignatureEntry>> for_ranks(rank.cluster.size());
    for (SignatureEntry& entry : signatures) {
        const size_t first_bytes = entry.key.value[0] * size_t{256} + entry.key.value[1];
        for_ranks[first_bytes * for_ranks.size() >> 16].push_back(std::move(entry));
    }
    signatures = rank.cluster.all_to_all(std::move(for_ranks));
    std::ranges::sort(signatures, {}, &SignatureEntry::key);

    index::SideColumnRecord column{std::string(index::moved_signatures_column)};
    index::SideColumnWriter writer(rank.request.index, rank.state.generation, column, rank.cluster.rank());
    for (const SignatureEntry& entry : signatures) writer.add(entry.key, encode_record(entry.signature));
    std::move(writer).finish(column);
    column.shards = rank.cluster.gather(std::move(column.shards));
    if (rank.workspace == nullptr) return;
    index::Transaction& transaction = rank.workspace->transaction();
    column.shards.empty() ? transaction.remove_side_column(column.name)
                          : transaction.put_side_column(std::move(column));
}

}  // namespace

void MovePhase::run(const Rank& rank, PhaseResults& results) {
    const MoveRequest& move = rank.request.move;
    rank.monitor.begin_phase("checking", "Checking the new place");
    const index::Index index(rank.request.index, rank.manifest());
    // A wrong place is refused before any file is read.
    std::vector<SignatureEntry> signatures;
    MoveFindings found = survey(rank, index, false, signatures);
    if (found.to_read > 0) {
        signatures.clear();
        found = survey(rank, index, true, signatures);
    }
    results.summary.read = rank.monitor.end_phase();
    results.summary.read.files_found = found.sources;
    if (found.absent > 0 && rank.cluster.is_first()) {
        print_diagnostic(fmt::format("{} lacks {} as indexed: {}. The next update deals with them", move.to,
                                     format_count(found.absent, "file"), found.example));
    }
    store_signatures(rank, std::move(signatures));
    index::add_move(rank.state.places, {move.from, move.to});
}

}  // namespace windrow::pipeline
