#include <gtest/gtest.h>

#include <set>

#include "base/error.h"
#include "index/format/table.h"
#include "index/sort/merger.h"
#include "index/sort/sorter.h"
#include "index/sort/spilling_sorter.h"
#include "support.h"

namespace windrow {
namespace {

using namespace index;

using Entry = std::tuple<std::string, uint32_t, uint64_t, std::string>;

std::string random_key(Random& random) {
    using namespace std::string_literals;
    return random.concatenate({"a", "b", "\0"s, "\xFE", "a shared stretch of many bytes"},
                              random.one_in(50) ? 40 : random.between(1, 6));
}

StoredStream store(const std::string& path, Sorter& sorter) {
    const SortedStream sorted = std::move(sorter).sort();
    StoredStream stored{File::create(path), 100, sorted.sparse_index};
    stored.file.write_at(stored.offset, sorted.view());
    return stored;
}

std::vector<Entry> merge(const std::vector<StoredStream>& streams, const KeyRange& range,
                         uint32_t rows_in_each) {
    std::vector<StreamReader> readers;
    readers.reserve(streams.size());
    for (const StoredStream& stream : streams)
        readers.emplace_back(stream, range, readers.size() * rows_in_each);
    std::vector<Entry> entries;
    for (Merger merger(std::move(readers)); merger.next_key();) {
        merger.for_each_posting([&](const Posting& each) {
            entries.emplace_back(merger.key(), each.row, each.weight, each.payload);
        });
    }
    return entries;
}

std::vector<KeyRange> share(const std::vector<StoredStream>& streams, size_t count) {
    std::vector<const SparseIndex*> sparse_indexes(streams.size());
    std::ranges::transform(streams, sparse_indexes.begin(),
                           [](const StoredStream& stream) { return &stream.sparse_index; });
    return share_keys(sparse_indexes, count);
}

TEST(SortAndMerge, GiveEveryPostingOnceInOrderAndTablesKeepThem) {
    constexpr uint32_t rows = 2000;
    for (uint64_t seed = 0; seed < rounds(8); ++seed) {
        Random random(seed);
        const TemporaryFolder folder;
        std::vector<Entry> expected;
        std::vector<StoredStream> streams;
        for (uint32_t run = 0, runs = random.between(1, random.one_in(4) ? 40 : 9); run < runs; ++run) {
            Sorter sorter;
            for (uint32_t row = 0; row < rows; row += random.below(3)) {
                const std::string payload(random.one_in(1000) ? 300'000 : random.below(20),
                                          static_cast<char>(row));
                const auto& [key, _, weight, bytes] = expected.emplace_back(
                    random_key(random), run * rows + row, random.below(1ULL << random.below(41)), payload);
                if (key.size() % 2 == 0) {
                    sorter.add(key, {row, weight, bytes});
                } else {
                    sorter.add_rare(PaddedBuffer().assign(key), {row, weight, bytes});
                }
            }
            streams.push_back(store(folder / std::to_string(run), sorter));
        }
        std::ranges::stable_sort(expected, {},
                                 [](const Entry& entry) -> const std::string& { return std::get<0>(entry); });

        std::vector<Entry> merged;
        for (const KeyRange& range : share(streams, random.between(1, 9))) {
            std::ranges::move(merge(streams, range, rows), std::back_inserter(merged));
        }
        ASSERT_TRUE(merged == expected) << "seed " << seed;

        ShardWriter writer(folder / "table");
        for (const auto& [key, row, weight, payload] : merged) writer.add(key, {row, weight, payload});
        writer.finish();
        const Shard shard(folder / "table");
        for (int lookup = 0; lookup < 20; ++lookup) {
            const std::string start = random_key(random);
            std::vector<Entry> wanted;
            std::ranges::copy_if(expected, std::back_inserter(wanted),
                                 [&](const Entry& entry) { return std::get<0>(entry).starts_with(start); });
            std::vector<Entry> found;
            for (ShardCursor cursor(shard, KeyRange::starting_with(start)); cursor.next();) {
                found.emplace_back(cursor.key(), cursor.posting().row, cursor.posting().weight,
                                   cursor.posting().payload);
            }
            ASSERT_TRUE(found == wanted) << "seed " << seed;
        }
    }
}

TEST(SortAndMerge, MergeNoStreamsAndEmptyOnes) {
    const TemporaryFolder folder;
    std::vector<StoredStream> streams;
    for (uint32_t run = 0; run < 5; ++run) {
        EXPECT_EQ(merge(streams, {}, 1).size(), run / 2);
        Sorter sorter;
        if (run % 2 == 1) sorter.add("key", {});
        streams.push_back(store(folder / std::to_string(run), sorter));
    }
}

TEST(SortAndMerge, RareKeysTakeMemoryInProportionWhereverTheyFall) {
    constexpr uint32_t count = 200'000;
    for (const uint32_t starts : {1, 700, 65'536}) {
        Random random(starts);
        Sorter sorter;
        PaddedBuffer buffer;
        std::multiset<std::string> keys;
        for (uint32_t row = 0; row < count; ++row) {
            const auto start = static_cast<uint16_t>(random.below(starts));
            const std::string key = "k" + std::string(bytes_of(start)) + std::to_string(random.below(count));
            sorter.add_rare(buffer.assign(*keys.insert(key)), {row});
        }
        EXPECT_LT(sorter.peak_memory(), size_t{80} * count + size_t{1600} * starts) << starts;
        const TemporaryFolder folder;
        std::vector<StoredStream> streams;
        streams.push_back(store(folder / "run", sorter));
        EXPECT_TRUE(std::ranges::equal(merge(streams, {}, 0), keys, {},
                                       [](const Entry& entry) { return std::get<0>(entry); }));
    }
}

TEST(SpillingSorter, KeepsEachKeysOrderAcrossItsFiles) {
    Random random(1);
    SpillingSorter sorter(100'000);
    std::vector<std::pair<std::string, uint64_t>> expected;
    for (uint64_t number = 0; number < 20'000; ++number)
        sorter.add(expected.emplace_back(random_key(random), number).first, number);
    std::ranges::sort(expected);
    decltype(expected) found;
    for (Merger merger = sorter.merge(); merger.next_key();)
        merger.for_each_posting([&](const Posting& each) { found.emplace_back(merger.key(), each.weight); });
    EXPECT_TRUE(found == expected);
}

TEST(SortAndMerge, ShareSkewedKeysEvenly) {
    constexpr size_t ranks = 16;
    constexpr uint32_t rows = 20'000;
    Random random(1);
    const TemporaryFolder folder;
    std::vector<StoredStream> streams;
    for (int run = 0; run < 4; ++run) {
        Sorter sorter;
        for (uint32_t row = 0; row < rows; ++row) {
            sorter.add((random.one_in(10) ? "" : "mar") + std::to_string(random.skewed_below(5000)),
                       {row, 1, "a payload"});
        }
        streams.push_back(store(folder / std::to_string(run), sorter));
    }
    const auto cost_of = [&](const KeyRange& range) {
        const std::vector<Entry> entries = merge(streams, range, rows);
        std::set<std::pair<std::string, uint32_t>> records;
        for (const Entry& entry : entries) records.emplace(std::get<0>(entry), std::get<1>(entry) / rows);
        return merge_cost(records.size(), entries.size(), entries.size() * std::get<3>(entries.at(0)).size());
    };
    const uint64_t mean = cost_of({}) / ranks;
    for (const KeyRange& range : share(streams, ranks)) EXPECT_LT(cost_of(range), mean * 5 / 4);
}

TEST(SortAndMerge, NoticeOneWrongByte) {
    const TemporaryFolder folder;
    Sorter sorter;
    for (uint32_t row = 0; row < 30'000; ++row) sorter.add(std::to_string(row), {row});
    std::vector<StoredStream> streams;
    const StoredStream& stream = streams.emplace_back(store(folder / "run", sorter));
    EXPECT_NO_THROW(check_stream(stream));
    stream.file.write_at(stream.offset + stream.sparse_index.size - 1, "!");
    EXPECT_THROW(check_stream(stream), DamageError);
    EXPECT_THROW(merge(streams, {}, 0), DamageError);
}

}  // namespace
}  // namespace windrow
