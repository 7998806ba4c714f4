#include "index/read/merged_entries.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "test_index.h"

namespace windrow {
namespace {

using Entries = std::vector<std::pair<std::string, RowRef>>;

TEST(MergedEntries, GivesTheSegmentsEntriesInOrder) {
    Random random(1);
    std::vector<Values> items;
    for (int number = 0; number < 40; ++number) {
        std::string text;
        for (int line = 0; line < 5; ++line)
            text += random.pick<std::string>({"a", "ab", "ac", "b", "ba", "c"}) + "@example.org\n";
        items.push_back({{Field::body, text}});
    }
    const TemporaryFolder folder;
    const Index index(folder.path(),
                      build_index(folder.path(), items, {.rows_in_run = 5, .runs_in_segment = 1}, random));
    ASSERT_GT(index.segment_count(), 3U);
    const KeyRange range = KeyRange::starting_with(make_key(Space::address));
    Entries expected;
    index.for_each_entry(
        range, [&](const std::string& key, RowRef row, const Posting&) { expected.emplace_back(key, row); });
    std::ranges::sort(expected);
    ASSERT_EQ(expected.size(), 200U);

    Entries found;
    for (MergedEntries entries(index, range); !entries.done(); entries.next())
        found.emplace_back(entries.key(), entries.row());
    EXPECT_EQ(found, expected);

    const auto group_of = [](const Entries::value_type& entry) { return entry.first.substr(0, 2); };
    found.clear();
    for (MergedEntries entries(index, range); !entries.done();)
        entries.next_in_group(group_of(found.emplace_back(entries.key(), entries.row())));
    EXPECT_TRUE(std::ranges::is_sorted(found, {}, group_of));
    std::ranges::sort(found);
    EXPECT_EQ(found, expected);
}

}  // namespace
}  // namespace windrow
