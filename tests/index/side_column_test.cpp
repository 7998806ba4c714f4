#include "index/format/side_column.h"

#include <gmock/gmock.h>

#include <map>

#include "index/read/index.h"
#include "index/verify/verify.h"
#include "index/write/transaction.h"
#include "test_index.h"

namespace windrow {
namespace {

using ValuesById = std::map<ItemId, SideValue>;

/// An index of three items, on which each test runs jobs.
class SideColumns : public testing::Test {
  protected:
    SideColumns() {
        write_file(folder_ / layout::marker, "");
        make_folders(folder_ / layout::side_columns);
        run_job([&](Transaction&) {
            Random random(1);
            manifest_ = build_index(folder_.path(), std::vector<Values>(3), {}, random);
        });
    }

    void run_job(const std::function<void(Transaction&)>& work, bool purges = false) {
        Transaction transaction(folder_.path());
        transaction.begin(++job_, {}, {}, folder_ / layout::scratch);
        work(transaction);
        // Like every indexing job, this one passes a manifest without side columns.
        manifest_.generation = job_;
        transaction.commit(manifest_, purges);
    }

    /// Cuts the values into shards of `shard_size`, and lists the last shard first.
    SideColumnRecord write(const std::string& name, SideType type, const ValuesById& values,
                           size_t shard_size = 100) {
        SideColumnRecord column{name, type};
        for (auto next = values.begin(); next != values.end();) {
            SideColumnWriter writer(folder_.path(), job_, column, column.shards.size());
            for (size_t count = 0; count < shard_size && next != values.end(); ++count, ++next)
                writer.add(next->first, next->second);
            std::move(writer).finish(column);
        }
        std::ranges::reverse(column.shards);
        return column;
    }

    void put(const std::string& name, SideType type, const ValuesById& values) {
        run_job([&](Transaction& transaction) { transaction.put_side_column(write(name, type, values)); });
    }

    std::optional<ValuesById> read(const std::string& name) const {
        const Index index(folder_.path());
        const SideColumn* column = index.side_column(name);
        if (column == nullptr) return std::nullopt;
        ValuesById values;
        column->for_each([&](const ItemId& id, const SideValue& value) { values.emplace(id, value); });
        return values;
    }

    size_t files() const { return list_folder(folder_ / layout::side_columns).size(); }

    const TemporaryFolder folder_;
    const ValuesById tags_ = {{id_for(0), std::string("hot")}, {id_for(2), std::string()}};
    Manifest manifest_;
    uint64_t job_ = 0;
};

TEST_F(SideColumns, KeepValuesOfEachTypeInSeveralShards) {
    Random random(2);
    std::map<SideType, ValuesById> expected;
    for (size_t number = 0; number < 500; ++number) {
        if (random.one_in(3)) continue;
        const auto integer = static_cast<int64_t>(random.below(UINT64_MAX));
        expected[SideType::integer][id_for(number)] = integer;
        expected[SideType::real][id_for(number)] = static_cast<double>(integer) / 7;
        expected[SideType::bytes][id_for(number)] =
            random.concatenate({"a", "\xFF", std::string(1, '\0')}, random.skewed_below(3000));
    }
    const auto name_of = [](SideType type) { return "../\"é\" " + std::to_string(static_cast<int>(type)); };
    for (const auto& [type, values] : expected) put(name_of(type), type, values);

    const Index index(folder_.path());
    for (const auto& [type, values] : expected) {
        EXPECT_EQ(read(name_of(type)), values);
        const SideColumn& column = *index.side_column(name_of(type));
        EXPECT_EQ(column.type(), type);
        for (size_t number = 0; number < 500; ++number) {
            const auto found = values.find(id_for(number));
            EXPECT_EQ(column.find(id_for(number)),
                      found == values.end() ? std::nullopt : std::optional(found->second));
        }
    }
}

TEST_F(SideColumns, MayBeEmpty) {
    put("tag", SideType::bytes, {});
    EXPECT_EQ(read("tag"), ValuesById());
    EXPECT_EQ(read("other"), std::nullopt);
}

TEST_F(SideColumns, OutliveTheSegments) {
    put("tag", SideType::bytes, tags_);
    run_job([](Transaction&) {});
    run_job([&](Transaction&) { manifest_.segments.clear(); }, true);
    EXPECT_TRUE(list_folder(folder_ / layout::segments).empty());
    EXPECT_EQ(read("tag"), tags_);
}

TEST_F(SideColumns, AReplacedOneStaysUntilTheNextCommitForOpenIndexes) {
    put("tag", SideType::bytes, tags_);
    const Index before(folder_.path());
    const ValuesById numbers = {{id_for(1), int64_t{-4}}};
    put("tag", SideType::integer, numbers);
    EXPECT_EQ(read("tag"), numbers);
    EXPECT_EQ(before.side_column("tag")->find(before.id({0, 0})), SideValue("hot"));
    EXPECT_EQ(files(), 2);

    run_job([](Transaction& transaction) { transaction.remove_side_column("tag"); }, true);
    EXPECT_EQ(read("tag"), std::nullopt);
    EXPECT_EQ(files(), 0);
}

TEST_F(SideColumns, ACancelledJobChangesNone) {
    put("tag", SideType::bytes, tags_);
    run_job([&](Transaction& transaction) {
        transaction.put_side_column(write("tag", SideType::real, {{id_for(1), 0.5}}));
        mark_cancelled(folder_.path());
    });
    EXPECT_EQ(read("tag"), tags_);
    const Transaction next(folder_.path());
    EXPECT_EQ(files(), 1);
}

TEST_F(SideColumns, ADamagedOrMissingFileIsReported) {
    put("tag", SideType::bytes, tags_);
    const Manifest manifest = read_manifest(folder_.path());
    const std::string path = folder_ / manifest.side_columns.at(0).shards.at(0).file.path;
    write_file(path, read_file(path).replace(0, 1, "?"));
    std::vector<std::string> problems;
    check_files(folder_.path(), manifest, 0, 1,
                [&](const std::string& problem) { problems.push_back(problem); });
    EXPECT_THAT(problems, testing::ElementsAre(testing::HasSubstr(path)));
    remove_tree(path);
    EXPECT_THROW(Index{folder_.path()}, DamageError);
}

}  // namespace
}  // namespace windrow
