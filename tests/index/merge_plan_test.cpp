#include "index/write/merge/merge_plan.h"

#include <gmock/gmock.h>

#include <numeric>
#include <random>
#include <set>

namespace windrow {
namespace {

using namespace index;

using testing::ElementsAre;
using Numbers = std::vector<uint64_t>;

constexpr uint64_t million = 1'000'000;
constexpr uint64_t usual_limit = 4000 * million;

TEST(MergePlan, GivesOneNodeOneSegment) {
    const MergePlan plan = plan_merge(Numbers(8, 50 * million), Numbers(4, 7), usual_limit);
    EXPECT_THAT(plan.runs_in_segments, ElementsAre(8));
    ASSERT_EQ(plan.teams.size(), 1U);
    EXPECT_THAT(plan.teams[0].ranks, ElementsAre(0, 1, 2, 3));
}

TEST(MergePlan, GivesEachNodeASegmentOfALargeJob) {
    const MergePlan plan =
        plan_merge({99 * million, 100 * million, 101 * million}, {9, 8, 7, 9, 8, 7}, usual_limit);
    EXPECT_THAT(plan.runs_in_segments, ElementsAre(1, 1, 1));
    ASSERT_EQ(plan.teams.size(), 3U);
    for (int node = 0; node < 3; ++node) {
        EXPECT_THAT(plan.teams[node].ranks, ElementsAre(node, node + 3));
        EXPECT_THAT(plan.teams[node].segments, ElementsAre(node));
    }
}

TEST(MergePlan, LeavesASmallUpdateInOneSegmentOnTheLargestNode) {
    const MergePlan plan = plan_merge(Numbers(4, 1000), {1, 2, 2, 3}, usual_limit);
    EXPECT_THAT(plan.runs_in_segments, ElementsAre(4));
    EXPECT_THAT(plan.teams[1].segments, ElementsAre(0));
}

TEST(MergePlan, MakesOneSegmentOfNoRuns) {
    EXPECT_THAT(plan_merge({}, {1, 2}, usual_limit).runs_in_segments, ElementsAre(0));
}

TEST(MergePlan, MergesEachRunOnceWithinTheLimitsAndNoTeamSpansNodes) {
    std::mt19937_64 random(15);
    for (int round = 0; round < 200; ++round) {
        Numbers words(1 + random() % 1500);
        for (uint64_t& each : words) each = random() % (uint64_t{1000} << round % 20);
        Numbers nodes(1 + random() % 400);
        const uint64_t node_count = 1 + random() % 12;
        for (uint64_t& node : nodes) node = random() % node_count;
        const MergePlan plan = plan_merge(words, nodes, usual_limit);

        const uint64_t* run = words.data();
        for (const size_t runs : plan.runs_in_segments) {
            EXPECT_TRUE(runs >= 1 && runs <= 512);
            EXPECT_LE(std::accumulate(run, run + runs, uint64_t{0}), usual_limit);
            run += runs;
        }
        EXPECT_EQ(run, words.data() + words.size());
        std::set<int> ranks;
        std::set<size_t> segments;
        for (const Team& team : plan.teams) {
            EXPECT_TRUE(!team.ranks.empty() && team.ranks.size() <= 64);
            for (const int rank : team.ranks) {
                EXPECT_TRUE(ranks.insert(rank).second);
                EXPECT_EQ(nodes[rank], nodes[team.ranks.front()]);
            }
            for (const size_t segment : team.segments) EXPECT_TRUE(segments.insert(segment).second);
        }
        EXPECT_EQ(segments.size(), plan.runs_in_segments.size());
    }
}

}  // namespace
}  // namespace windrow
