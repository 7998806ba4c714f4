#include "pipeline/phases/merge_phase.h"

#include <algorithm>
#include <span>

#include "base/shared_files.h"
#include "base/stop.h"
#include "index/write/merge/merge_plan.h"
#include "index/write/merge/segment_writer.h"
#include "pipeline/schedule/dispatcher.h"

namespace windrow::pipeline {
namespace {

std::vector<index::SegmentPlan> describe_segments(const JobState& state,
                                                  std::span<const index::RunSummary> runs,
                                                  const index::MergePlan& plan) {
    std::vector<index::SegmentPlan> segments;
    for (const size_t count : plan.runs_in_segments) {
        index::SegmentPlan segment{{state.name(state.segments.size() + segments.size()), state.generation}};
        for (const index::RunSummary& run : runs.first(count)) {
            segment.record.runs.push_back(run.record);
            segment.run_paths.push_back(run.path);
        }
        runs = runs.subspan(count);
        segments.push_back(std::move(segment));
    }
    return segments;
}

/// Collective. A node is whatever shares one client of the index's file system.
index::MergePlan agree_on_plan(const Rank& rank, const std::vector<index::RunSummary>& runs) {
    std::vector<uint64_t> words;
    words.reserve(runs.size());
    for (const index::RunSummary& run : runs) words.push_back(run.record.words + run.record.rows);
    const std::vector<uint64_t> nodes =
        rank.cluster.all_gather(std::vector{file_system_client(rank.request.index)});
    return index::plan_merge(words, nodes, rank.request.settings.segment_words);
}

/// Collective over the team: its first rank gets all the shares, in order, and the others none.
std::vector<index::SegmentShare> gather_shares(Cluster& cluster, const index::Team& team,
                                               std::vector<index::SegmentShare> shares) {
    if (cluster.rank() != team.ranks.front()) {
        cluster.send(team.ranks.front(), Tag::collect, pack(shares));
        return {};
    }
    for (const int member : std::span(team.ranks).subspan(1)) {
        for (index::SegmentShare& share :
             unpack<std::vector<index::SegmentShare>>(cluster.receive(member, Tag::collect)))
            shares.push_back(std::move(share));
    }
    return shares;
}

/// The segment's record for the team's first rank, unless a member was asked to stop.
std::optional<index::SegmentRecord> merge_segment(const Rank& rank, Dispatcher& dispatcher,
                                                  const index::SegmentPlan& plan, const index::Team& team) {
    const Doing doing(Activity::merging);
    const index::Member member{.number = static_cast<size_t>(
                                   std::ranges::find(team.ranks, rank.cluster.rank()) - team.ranks.begin()),
                               .team_size = team.ranks.size(),
                               .reserve =
                                   [&](std::string_view table, uint64_t count) {
                                       return dispatcher.reserve(join_path(plan.record.name, table), count);
                                   },
                               .progress =
                                   [&](uint64_t bytes) {
                                       throw_if_stopped();
                                       dispatcher.help_serve();
                                       rank.monitor.add({.bytes_done = bytes});
                                   }};
    std::vector<index::SegmentShare> shares;
    try {
        throw_if_stopped();
        shares.push_back(
            index::merge_share(rank.request.index, rank.request.settings.schema(), plan, member));
    } catch (const Stopped&) {
        // The first rank sees that a share is missing.
    }
    Doing::switch_to(Activity::waiting);
    shares = gather_shares(rank.cluster, team, std::move(shares));
    if (shares.size() != member.team_size) return std::nullopt;
    Doing::switch_to(Activity::merging);
    return index::join_segment(rank.request.index, plan, shares);
}

/// A segment takes its space before its runs give theirs up, and all teams are at it together.
uint64_t peak_disk_added(const std::vector<index::SegmentRecord>& segments,
                         std::span<const index::RunSummary> runs, const index::MergePlan& plan) {
    int64_t added = 0;
    int64_t peak = 0;
    int64_t freed_after_round = 0;
    for (size_t number = 0; number < segments.size(); ++number) {
        if (number % plan.teams.size() == 0) added -= std::exchange(freed_after_round, 0);
        for (const index::StoredFile& file : segments[number].files())
            added += static_cast<int64_t>(file.size);
        for (size_t left = plan.runs_in_segments[number]; left > 0; --left, runs = runs.subspan(1)) {
            const index::RunRecord& run = runs.front().record;
            const auto rows = static_cast<int64_t>(run.catalog.size + run.text.size);
            freed_after_round += static_cast<int64_t>(runs.front().stream_size);
            // The run's catalog and text were on disk already. They go once a joined copy is whole.
            std::ranges::count(segments[number].joined_runs, run.name) == 0 ? added -= rows
                                                                            : freed_after_round += rows;
        }
        peak = std::max(peak, added);
    }
    note_disk_taken(added);
    note_disk_freed(freed_after_round);
    return peak;
}

}  // namespace

void merge_runs(const Rank& rank, std::vector<index::RunSummary> runs) {
    Cluster& cluster = rank.cluster;
    rank.monitor.begin_phase("merging", "Merging");
    std::ranges::sort(runs, {}, &index::RunSummary::path);
    if (cluster.is_first()) {
        for (const index::RunSummary& run : runs) rank.monitor.add({.bytes_found = run.stream_size});
    }
    const index::MergePlan plan = agree_on_plan(rank, runs);
    const std::vector<index::SegmentPlan> plans = describe_segments(rank.state, runs, plan);

    Dispatcher dispatcher(cluster);
    std::vector<index::SegmentRecord> written;
    for (const index::Team& team : plan.teams) {
        if (std::ranges::count(team.ranks, cluster.rank()) == 0) continue;
        for (const size_t number : team.segments) {
            if (auto record = merge_segment(rank, dispatcher, plans[number], team))
                written.push_back(std::move(*record));
        }
    }
    dispatcher.finish();

    written = cluster.all_gather(written);
    std::ranges::sort(written, {}, &index::SegmentRecord::name);
    if (cluster.is_first() && written.size() == plans.size())
        rank.monitor.note_disk_peak(peak_disk_added(written, runs, plan));
    rank.monitor.end_phase();
    rank.state.segments.insert(rank.state.segments.end(), written.begin(), written.end());
    stop_job_if(rank, written.size() != plans.size());
}

void MergePhase::run(const Rank& rank, PhaseResults& results) {
    std::vector<index::RunSummary> runs = rank.cluster.all_gather(std::exchange(results.runs, {}));
    // Even an index of nothing has one database, so that Xapian's tools can open it.
    if (!runs.empty() || rank.state.segments.empty()) merge_runs(rank, std::move(runs));
    results.spare_pages.reset();
}

}  // namespace windrow::pipeline
