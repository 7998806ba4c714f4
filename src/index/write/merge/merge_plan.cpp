#include "index/write/merge/merge_plan.h"

#include <algorithm>
#include <map>
#include <numeric>

namespace windrow::index {
namespace {

/// Each member of a team holds a descriptor and a buffer for each run.
constexpr size_t most_runs_in_segment = 512;
constexpr size_t largest_team = 64;
constexpr size_t smallest_team = 4;
/// A further segment slows every search, so it is made only if each rank that merges it gets this many words.
constexpr uint64_t least_words_for_rank = 500'000;

using Node = std::vector<int>;

struct Cut {
    size_t runs = 0;
    uint64_t words = 0;
};

/// In the order of their first ranks.
std::vector<Node> group_by_node(const std::vector<uint64_t>& nodes_of_ranks) {
    std::vector<Node> nodes;
    std::map<uint64_t, size_t> numbers;
    for (size_t rank = 0; rank < nodes_of_ranks.size(); ++rank) {
        const auto [number, is_new] = numbers.try_emplace(nodes_of_ranks[rank], nodes.size());
        if (is_new) nodes.emplace_back();
        nodes[number->second].push_back(static_cast<int>(rank));
    }
    return nodes;
}

uint64_t sum_of(const std::vector<uint64_t>& numbers) {
    return std::accumulate(numbers.begin(), numbers.end(), uint64_t{0});
}

/// Cuts the runs into `shares` nearly equal parts, and further wherever the limits of a segment require.
std::vector<Cut> cut_runs(const std::vector<uint64_t>& words_of_runs, uint64_t most_words, size_t shares) {
    const uint64_t words_in_share = sum_of(words_of_runs) / shares + 1;
    std::vector<Cut> cuts(1);
    uint64_t before = 0;
    uint64_t last_share = 0;
    for (const uint64_t words : words_of_runs) {
        const uint64_t share = (before + words / 2) / words_in_share;
        const bool is_full =
            cuts.back().runs == most_runs_in_segment || cuts.back().words + words > most_words;
        if (cuts.back().runs > 0 && (is_full || share > last_share)) cuts.emplace_back();
        cuts.back().runs += 1;
        cuts.back().words += words;
        before += words;
        last_share = share;
    }
    return cuts;
}

/// As few segments as the limits allow, unless that would leave nodes idle for long.
std::vector<Cut> choose_cuts(const std::vector<uint64_t>& words_of_runs, const std::vector<Node>& nodes,
                             size_t ranks, uint64_t most_words) {
    std::vector<Cut> fewest = cut_runs(words_of_runs, most_words, 1);
    size_t teams = 0;
    for (const Node& node : nodes) teams += std::max<size_t>(node.size() / largest_team, 1);
    if (teams == 1 || fewest.size() >= 4 * teams) return fewest;
    const size_t whole_rounds = (fewest.size() / teams + 1) * teams;
    const size_t worthwhile = sum_of(words_of_runs) / (least_words_for_rank * (ranks / teams));
    const size_t shares = std::min(whole_rounds, worthwhile);
    return shares <= fewest.size() ? fewest : cut_runs(words_of_runs, most_words, shares);
}

/// The most teams with which a node merges its segments nearly as soon as it can. Each member writes files of
/// its own and opens every run, so small teams leave fewer files.
size_t count_teams(size_t ranks, size_t segments) {
    const auto time_with = [&](size_t teams) {
        const size_t rounds = (segments + teams - 1) / teams;
        const size_t size = std::min(ranks / teams, largest_team);
        return static_cast<double>(rounds) / static_cast<double>(size);
    };
    constexpr double tolerance = 1.25;
    double soonest = time_with(1);
    size_t chosen = 1;
    for (size_t teams = 2; teams <= std::min(segments, ranks / smallest_team); ++teams) {
        soonest = std::min(soonest, time_with(teams));
        if (time_with(teams) <= tolerance * soonest) chosen = teams;
    }
    return chosen;
}

std::vector<Team> form_teams(const std::vector<Node>& nodes, size_t ranks, size_t segments) {
    std::vector<Team> teams;
    for (const Node& node : nodes) {
        const size_t count = count_teams(node.size(), (segments * node.size() + ranks - 1) / ranks);
        for (size_t number = 0; number < count; ++number) {
            const size_t first = number * node.size() / count;
            const size_t end = std::min((number + 1) * node.size() / count, first + largest_team);
            teams.push_back({{node.data() + first, node.data() + end}});
        }
    }
    return teams;
}

}  // namespace

MergePlan plan_merge(const std::vector<uint64_t>& words_of_runs, const std::vector<uint64_t>& nodes_of_ranks,
                     uint64_t most_words) {
    const std::vector<Node> nodes = group_by_node(nodes_of_ranks);
    const std::vector<Cut> cuts = choose_cuts(words_of_runs, nodes, nodes_of_ranks.size(), most_words);
    MergePlan plan{.teams = form_teams(nodes, nodes_of_ranks.size(), cuts.size())};

    // Each segment goes to the team that would finish it first.
    std::vector<uint64_t> words_of_teams(plan.teams.size());
    for (const Cut& cut : cuts) {
        const auto finish_of = [&](size_t team) {
            return static_cast<double>(words_of_teams[team] + cut.words) /
                   static_cast<double>(plan.teams[team].ranks.size());
        };
        size_t best = 0;
        for (size_t team = 1; team < plan.teams.size(); ++team) {
            if (finish_of(team) < finish_of(best)) best = team;
        }
        words_of_teams[best] += cut.words;
        plan.teams[best].segments.push_back(plan.runs_in_segments.size());
        plan.runs_in_segments.push_back(cut.runs);
    }
    return plan;
}

}  // namespace windrow::index
