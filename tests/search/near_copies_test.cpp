#include "search/relations/near_copies.h"

#include <gtest/gtest.h>

#include <set>

#include "test_index.h"

namespace windrow::search {
namespace {

/// Edited copies of a few texts. The first texts have so many that their bands are crowded.
std::vector<Values> edited_copies(Random& random) {
    std::vector<Values> items;
    while (items.size() < 300) {
        const uint64_t original = random.skewed_below(60);
        const uint64_t odds_of_edit = random.between(10, 60);
        Random words(original);
        std::string text;
        for (uint64_t left = words.between(5, 200); left > 0; --left) {
            const uint64_t word = words.below(1000);
            text += "w" + std::to_string(random.one_in(odds_of_edit) ? random.below(1000) : word) + " ";
        }
        items.push_back({{Field::body, text}});
    }
    return items;
}

TEST(NearCopies, GroupsDoNotDependOnHowManyItemsAreAskedFor) {
    for (uint64_t seed = 0; seed < rounds(3); ++seed) {
        Random random(seed);
        IndexShape shape{.part_size = 512, .rows_in_run = 50, .runs_in_segment = 3};
        shape.schema.cull.near_duplicates = true;
        const TemporaryFolder folder(testing::TempDir());
        const Index index(folder.path(), build_index(folder.path(), edited_copies(random), shape, random));
        const NearCopies with_whole_table(index);
        const NearCopies with_small_table(index, 100);
        std::set<ItemId> groups;
        index.for_each_item([&](RowRef item) {
            const ItemId alone = NearCopies(index).group(item);
            EXPECT_EQ(with_whole_table.group(item), alone) << seed;
            EXPECT_EQ(with_small_table.group(item), alone) << seed;
            groups.insert(alone);
        });
        EXPECT_GT(groups.size(), 20);
        EXPECT_LT(groups.size(), 250);
    }
}

}  // namespace
}  // namespace windrow::search
