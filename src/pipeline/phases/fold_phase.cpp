#include "pipeline/phases/fold_phase.h"

#include <algorithm>

#include "base/stop.h"
#include "index/write/merge/fold.h"

namespace windrow::pipeline {
namespace {

std::vector<index::Fold> choose_folds(const Rank& rank, const PhaseResults& results) {
    const Settings& settings = rank.request.settings;
    std::vector<index::FoldCandidate> candidates;
    for (const index::SegmentRecord& segment : results.manifest.segments) {
        const bool must_purge = settings.prune && results.segments_with_dead_rows.contains(candidates.size());
        candidates.push_back({.weight = segment.weight(), .must_purge = must_purge});
        for (const index::StoredFile& file : segment.files()) candidates.back().bytes += file.size;
    }
    // A first job has chosen its segments to suit its nodes, and one that adds nothing should write nothing.
    const bool has_updated =
        rank.state.committed_segments > 0 && candidates.size() > rank.state.committed_segments;
    return index::plan_folds(candidates, has_updated, settings.segment_words);
}

/// This rank's share of the folds, or fewer if it is asked to stop.
std::vector<index::SegmentRecord> write_share(const Rank& rank, const index::Manifest& manifest,
                                              const std::vector<index::Fold>& folds) {
    std::vector<index::SegmentRecord> written;
    if (static_cast<size_t>(rank.cluster.rank()) >= folds.size()) return written;
    std::vector<bool> is_folded(manifest.segments.size());
    for (const index::Fold& fold : folds) {
        for (size_t number = fold.first; number < fold.end; ++number) is_folded[number] = true;
    }
    const Doing doing(Activity::merging);
    const index::Index index(rank.request.index, manifest);
    try {
        for (size_t number = rank.cluster.rank(); number < folds.size(); number += rank.cluster.size()) {
            const index::SegmentRecord named{rank.state.replacement_name(number), rank.state.generation};
            written.push_back(index::fold_segments(index, folds[number], is_folded, named, throw_if_stopped));
        }
    } catch (const Stopped&) {
        // All ranks see that a segment is missing.
    }
    return written;
}

}  // namespace

void FoldPhase::run(const Rank& rank, PhaseResults& results) {
    const std::vector<index::Fold> folds = choose_folds(rank, results);
    if (folds.empty()) return;
    const std::vector<index::SegmentRecord> written =
        rank.cluster.all_gather(write_share(rank, results.manifest, folds));
    const bool is_stopped = written.size() != folds.size();
    if (is_stopped) rank.monitor.end_phase();
    stop_job_if(rank, is_stopped);

    std::vector<index::SegmentRecord>& segments = results.manifest.segments;
    for (size_t number = folds.size(); number-- > 0;) {
        const auto first = segments.begin() + static_cast<ptrdiff_t>(folds[number].first);
        *first =
            *std::ranges::find(written, rank.state.replacement_name(number), &index::SegmentRecord::name);
        // Even an index of nothing has one database, so that Xapian's tools can open it.
        const size_t others = segments.size() - (folds[number].end - folds[number].first);
        const bool is_needed = !first->shards.empty() || others == 0;
        segments.erase(first + (is_needed ? 1 : 0),
                       segments.begin() + static_cast<ptrdiff_t>(folds[number].end));
    }
    results.must_purge = rank.request.settings.prune;
}

}  // namespace windrow::pipeline
