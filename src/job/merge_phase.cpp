#include "job/merge_phase.h"

#include <algorithm>

#include "base/stop.h"
#include "cluster/dispatcher.h"
#include "job/progress.h"
#include "merge/segment_writer.h"

namespace windrow {
namespace {

/// Each member of a team holds a descriptor and a buffer for each run.
constexpr size_t most_runs_in_segment = 256;
constexpr size_t largest_team = 64;

std::vector<SegmentPlan> plan_segments(const JobState& state, const std::vector<RunSummary>& runs,
                                       uint64_t most_words) {
    std::vector<SegmentPlan> plans;
    const auto start_segment = [&] {
        plans.push_back({{state.name(state.segments.size() + plans.size()), state.generation}});
    };
    start_segment();
    uint64_t words = 0;
    for (const RunSummary& run : runs) {
        // Counting each row as a word bounds the docids too.
        const uint64_t added = run.record.words + run.record.rows;
        const size_t count = plans.back().run_paths.size();
        if (count == most_runs_in_segment || (count > 0 && words + added > most_words)) {
            start_segment();
            words = 0;
        }
        words += added;
        plans.back().record.runs.push_back(run.record);
        plans.back().run_paths.push_back(run.path);
    }
    return plans;
}

/// Consecutive ranks that merge every `count`th segment together, starting with segment `number`.
struct Team {
    size_t number;
    size_t count;
    int first_rank;
    int size;
};

Team find_team(const Cluster& cluster, size_t segments) {
    const size_t ranks = cluster.size();
    const size_t count = std::min(segments, (ranks + largest_team - 1) / largest_team);
    const size_t number = ((cluster.rank() + 1) * count - 1) / ranks;
    const size_t first = number * ranks / count;
    const size_t size = std::min((number + 1) * ranks / count - first, largest_team);
    return {number, count, static_cast<int>(first), static_cast<int>(size)};
}

/// The segment's record for the team's first rank, and nothing for the others.
std::optional<SegmentRecord> merge_segment(Cluster& cluster, Dispatcher& dispatcher, const std::string& index,
                                           const SegmentPlan& plan, const Team& team) {
    const Member member{.number = static_cast<size_t>(cluster.rank() - team.first_rank),
                        .team_size = static_cast<size_t>(team.size),
                        .reserve =
                            [&](std::string_view table, uint64_t count) {
                                return dispatcher.reserve(join_path(plan.record.name, table), count);
                            },
                        .progress =
                            [&](uint64_t bytes) {
                                throw_if_stopped();
                                dispatcher.tally().bytes_done += bytes;
                                dispatcher.report();
                            }};
    const std::vector<SegmentShare> shares =
        cluster.concatenate(std::vector{merge_share(index, plan, member)}, team.first_rank, team.size);
    if (shares.empty()) return std::nullopt;
    SegmentRecord record = join_segment(index, plan, shares);
    for (const std::string& path : plan.run_paths) remove_tree(path);
    return record;
}

}  // namespace

void merge_runs(Cluster& cluster, const JobRequest& request, JobState& state, std::vector<RunSummary> runs) {
    std::ranges::sort(runs, {}, &RunSummary::path);
    runs = cluster.broadcast(runs);
    const std::vector<SegmentPlan> plans = plan_segments(state, runs, request.settings.segment_words);

    Progress progress("Merging", request.settings.terminal);
    Dispatcher dispatcher(cluster, [&](const Tally& tally) { progress.update(tally); });
    if (cluster.is_first()) {
        for (const RunSummary& run : runs) dispatcher.tally().bytes_found += run.stream_size;
    }
    std::vector<SegmentRecord> written;
    const Team team = find_team(cluster, plans.size());
    const bool is_member = cluster.rank() < team.first_rank + team.size;
    for (size_t number = team.number; is_member && number < plans.size(); number += team.count) {
        if (auto record = merge_segment(cluster, dispatcher, request.index, plans[number], team)) {
            written.push_back(std::move(*record));
        }
    }
    const Tally total = dispatcher.finish().total;
    if (cluster.is_first()) progress.finish(total);

    written = cluster.concatenate(written);
    std::ranges::sort(written, {}, &SegmentRecord::name);
    for (SegmentRecord& record : cluster.broadcast(written)) {
        state.segments.push_back(std::move(record));
    }
}

}  // namespace windrow
