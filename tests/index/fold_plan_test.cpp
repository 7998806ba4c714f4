#include "index/write/merge/fold_plan.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "support.h"

namespace windrow::index {
namespace {

using Segments = std::vector<FoldCandidate>;
using Folds = std::vector<Fold>;

constexpr uint64_t large = largest_small_segment + 1;

/// Returns the bytes that the folds copy.
uint64_t carry_out(const Folds& folds, Segments& segments) {
    uint64_t copied = 0;
    for (auto fold = folds.rbegin(); fold != folds.rend(); ++fold) {
        FoldCandidate& kept = segments.at(fold->first);
        for (size_t at = fold->first + 1; at < fold->end; ++at)
            kept = {kept.bytes + segments.at(at).bytes, kept.weight + segments[at].weight};
        copied += kept.bytes;
        segments.erase(segments.begin() + static_cast<ptrdiff_t>(fold->first + 1),
                       segments.begin() + static_cast<ptrdiff_t>(fold->end));
    }
    return copied;
}

TEST(FoldPlan, LeavesAFewSmallSegmentsAndAllLargeOnes) {
    EXPECT_EQ(plan_folds(Segments(most_small_segments, {1, 1}), true, 100), Folds());
    EXPECT_EQ(plan_folds(Segments(50, {large, 1}), true, 100), Folds());
    EXPECT_EQ(plan_folds(Segments(50, {1, 1}), false, 100), Folds());
    EXPECT_EQ(plan_folds(Segments(7, {1, 1}), true, 100), (Folds{{0, 7}}));
}

TEST(FoldPlan, WritesAnewWhatMustBePurged) {
    EXPECT_EQ(plan_folds({{large, 1, true}, {1, 1}, {1, 1, true}}, false, 100), (Folds{{0, 1}, {2, 3}}));
}

TEST(FoldPlan, KeepsSegmentsFewAndCopiesEachByteSeldom) {
    for (uint64_t seed = 0; seed < rounds(10); ++seed) {
        Random random(seed);
        Segments segments;
        uint64_t added = 0;
        uint64_t copied = 0;
        for (int update = 0; update < 1000; ++update) {
            segments.push_back({.bytes = 1000 + random.skewed_below(20'000), .weight = 1});
            added += segments.back().bytes;
            copied += carry_out(plan_folds(segments, true, UINT32_MAX), segments);
            ASSERT_LE(segments.size(), most_small_segments);
        }
        EXPECT_LT(copied, 12 * added);
    }
}

TEST(FoldPlan, KeepsWithinTheLimitsOfASegment) {
    Segments heavy(40, {1, 30});
    carry_out(plan_folds(heavy, true, 100), heavy);
    EXPECT_EQ(std::ranges::max(heavy, {}, &FoldCandidate::weight).weight, 90U);
    Segments many(40, {largest_small_segment, 1});
    carry_out(plan_folds(many, true, 100), many);
    EXPECT_EQ(std::ranges::max(many, {}, &FoldCandidate::bytes).bytes, 4 * largest_small_segment);
}

}  // namespace
}  // namespace windrow::index
