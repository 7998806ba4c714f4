#include "job/merge_phase.h"

#include <algorithm>
#include <span>

#include "base/stop.h"
#include "cluster/dispatcher.h"
#include "merge/segment_writer.h"

namespace windrow {
namespace {

/// Each member of a team holds a descriptor and a buffer for each run.
constexpr size_t most_runs_in_segment = 256;
constexpr size_t largest_team = 64;

/// Counting each row as a word bounds the docids too.
uint64_t words_of(const RunSummary& run) {
    return run.record.words + run.record.rows;
}

/// Besides the cuts that the limits force, it cuts the words into `shares` equal parts.
std::vector<SegmentPlan> cut_into_segments(const JobState& state, const std::vector<RunSummary>& runs,
                                           uint64_t most_words, size_t shares) {
    std::vector<SegmentPlan> plans;
    const auto start_segment = [&] {
        plans.push_back({{state.name(state.segments.size() + plans.size()), state.generation}});
    };
    start_segment();
    uint64_t share = 1;
    for (const RunSummary& run : runs) share += words_of(run) / shares + 1;
    uint64_t before = 0;
    uint64_t start = 0;
    for (const RunSummary& run : runs) {
        const size_t count = plans.back().run_paths.size();
        const bool is_full = count == most_runs_in_segment || before - start + words_of(run) > most_words;
        if (count > 0 && (is_full || before / share > start / share)) {
            start_segment();
            start = before;
        }
        before += words_of(run);
        plans.back().record.runs.push_back(run.record);
        plans.back().run_paths.push_back(run.path);
    }
    return plans;
}

/// As few as the limits allow, unless that would leave teams idle.
std::vector<SegmentPlan> plan_segments(const Rank& rank, const std::vector<RunSummary>& runs) {
    const uint64_t most_words = rank.request.settings.segment_words;
    std::vector<SegmentPlan> fewest = cut_into_segments(rank.state, runs, most_words, 1);
    const size_t teams = rank.cluster.size() / largest_team;
    if (teams <= 1 || fewest.size() >= 4 * teams) return fewest;
    return cut_into_segments(rank.state, runs, most_words, (fewest.size() / teams + 1) * teams);
}

/// Consecutive ranks that merge every `count`th segment together, starting with segment `number`.
struct Team {
    size_t number;
    size_t count;
    int first_rank;
    int size;
};

/// As many as end soonest. Small teams open each run less often, but a kill loses the segments in hand.
size_t count_teams(size_t ranks, size_t segments) {
    constexpr size_t smallest_team = 8;
    const auto time_with = [&](size_t teams) {
        const size_t rounds = (segments + teams - 1) / teams;
        const size_t size = std::min(ranks / teams, largest_team);
        return static_cast<double>(rounds) / static_cast<double>(size);
    };
    size_t best = 1;
    for (size_t teams = 2; teams <= std::min(segments, ranks / smallest_team); ++teams) {
        if (time_with(teams) <= time_with(best)) best = teams;
    }
    return best;
}

Team find_team(const Cluster& cluster, size_t segments) {
    const size_t ranks = cluster.size();
    const size_t count = count_teams(ranks, segments);
    const size_t number = ((cluster.rank() + 1) * count - 1) / ranks;
    const size_t first = number * ranks / count;
    const size_t size = std::min((number + 1) * ranks / count - first, largest_team);
    return {number, count, static_cast<int>(first), static_cast<int>(size)};
}

/// The segment's record for the team's first rank, unless a member was asked to stop.
std::optional<SegmentRecord> merge_segment(const Rank& rank, Dispatcher& dispatcher, const SegmentPlan& plan,
                                           const Team& team) {
    const Doing doing(Activity::merging);
    const Member member{.number = static_cast<size_t>(rank.cluster.rank() - team.first_rank),
                        .team_size = static_cast<size_t>(team.size),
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
    std::vector<SegmentShare> shares;
    try {
        throw_if_stopped();
        shares.push_back(merge_share(rank.request.index, plan, member));
    } catch (const Stopped&) {
        // The first rank sees that a share is missing.
    }
    Doing::switch_to(Activity::waiting);
    shares = rank.cluster.concatenate(std::move(shares), team.first_rank, team.size);
    if (member.number != 0 || shares.size() != member.team_size) return std::nullopt;
    Doing::switch_to(Activity::merging);
    SegmentRecord record = join_segment(rank.request.index, plan, shares);
    for (const std::string& path : plan.run_paths) remove_tree(path);
    return record;
}

/// A segment takes its space before its runs give theirs up, and all teams are at it together.
uint64_t peak_disk_added(const std::vector<SegmentRecord>& segments, std::span<const RunSummary> runs,
                         size_t teams) {
    int64_t added = 0;
    int64_t peak = 0;
    int64_t freed_after_round = 0;
    for (size_t number = 0; number < segments.size(); ++number) {
        if (number % teams == 0) added -= std::exchange(freed_after_round, 0);
        for (const StoredFile& file : segments[number].fulltext) added += static_cast<int64_t>(file.size);
        for (const ShardRecord& shard : segments[number].shards)
            added += static_cast<int64_t>(shard.file.size);
        for (size_t left = segments[number].runs.size(); left > 0; --left, runs = runs.subspan(1))
            freed_after_round += static_cast<int64_t>(runs.front().stream_size);
        peak = std::max(peak, added);
    }
    note_disk_taken(added);
    note_disk_freed(freed_after_round);
    return peak;
}

}  // namespace

bool merge_runs(const Rank& rank, std::vector<RunSummary> runs) {
    Cluster& cluster = rank.cluster;
    rank.monitor.begin_phase("merging", "Merging");
    std::ranges::sort(runs, {}, &RunSummary::path);
    for (const RunSummary& run : runs) rank.monitor.add({.bytes_found = run.stream_size});
    runs = cluster.broadcast(runs);
    const std::vector<SegmentPlan> plans = plan_segments(rank, runs);

    Dispatcher dispatcher(cluster);
    std::vector<SegmentRecord> written;
    const Team team = find_team(cluster, plans.size());
    const bool is_member = cluster.rank() < team.first_rank + team.size;
    for (size_t number = team.number; is_member && number < plans.size(); number += team.count) {
        if (auto record = merge_segment(rank, dispatcher, plans[number], team))
            written.push_back(std::move(*record));
    }
    dispatcher.finish();

    written = cluster.concatenate(written);
    std::ranges::sort(written, {}, &SegmentRecord::name);
    if (written.size() == plans.size())
        rank.monitor.note_disk_peak(peak_disk_added(written, runs, team.count));
    rank.monitor.end_phase();
    written = cluster.broadcast(written);
    rank.state.segments.insert(rank.state.segments.end(), written.begin(), written.end());
    return written.size() == plans.size();
}

}  // namespace windrow
