#include "index/format/catalog.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cmath>

#include "base/error.h"
#include "index/read/row_reader.h"
#include "index/write/hdf5/column_file.h"
#include "index/write/merge/run_join.h"
#include "index/write/row_writer.h"
#include "test_index.h"

namespace windrow {
namespace {

/// All that the catalog and the text store keep of a row.
struct Stored {
    Item item;
    bool is_text_chunk = false;
    std::string document;
    std::string thumbnails;
    uint32_t words = 0;
    Likeness likeness;
    double date = NAN;

    std::string describe() const {
        const Fingerprint& fingerprint = likeness.fingerprint;
        return fmt::format("{}|{}|{}|{}|{}|{}|{}|{}|{}|{}|{}|{}|{}|{}|{}|{}|{}|{}|{}|{}|{}|{}|{}|{}|{}",
                           item.id.hex(), item.parent.hex(), item.family.hex(), item.locator, item.source,
                           item.path, item.type, item.outcome.reason, item.custodian, item.meta,
                           name_of(item.kind), name_of(item.outcome.status), item.size,
                           item.digests.md5.hex(), item.digests.sha256.hex(), item.children,
                           item.declared_children.value_or(77), is_text_chunk, document, thumbnails, words,
                           fingerprint.content.hex(), fingerprint.name, likeness.sketch, date);
    }
};

/// Each run has its own odds, so that a column is empty or narrow in one run and not in the next.
Stored make_row(Random& random, uint64_t odds) {
    const auto number = [&] { return random.one_in(odds) ? uint64_t{1} << random.below(64) : 0; };
    const auto text = [&] {
        return random.one_in(odds)
                   ? std::string(random.skewed_below(300), 'a') + std::to_string(random.below(400))
                   : "";
    };
    const auto some_id = [&] { return random.one_in(odds) ? id_for(random.below(50)) : ItemId(); };
    Stored row;
    Item& item = row.item;
    item = {.id = id_for(random.below(1'000'000)),
            .parent = some_id(),
            .locator = number(),
            .source = text(),
            .path = text(),
            .kind = random.one_in(odds) ? Kind::record : Kind::container,
            .type = odds % 2 == 0 ? "text/plain" : text(),
            .size = number(),
            .outcome = {random.one_in(odds) ? Status::corrupt : Status::ok, text()},
            .custodian = text(),
            .children = number(),
            .meta = random.one_in(odds) ? R"({"title":"x"})" : "{}"};
    item.family = random.one_in(odds) ? id_for(random.below(50)) : item.id;
    item.digests.md5 = some_id();
    item.digests.sha256.value[3] = static_cast<unsigned char>(number() % 251);
    if (random.one_in(odds)) item.declared_children = number();
    row.is_text_chunk = random.one_in(odds);
    row.document = random.one_in(200) ? std::string(200'000, 'd') : text();
    row.thumbnails = text();
    row.words = static_cast<uint32_t>(number());
    row.likeness = {{random.one_in(2) ? some_id() : digest_of_bytes(item), number()}, text()};
    if (random.one_in(odds)) row.date = -static_cast<double>(number());
    return row;
}

void expect_rows(const Segment& segment, const std::vector<Stored>& expected) {
    ASSERT_EQ(segment.rows(), expected.size());
    for (uint32_t row = 0; row < segment.rows(); ++row) {
        const auto [part, at] = segment.catalog(row);
        const Stored found{part.item(at),         part.is_text_chunk(at),
                           segment.document(row), part.thumbnails(at),
                           part.words(at),        {part.fingerprint(at), part.sketch(at)},
                           part.value(0, at)};
        const auto without_sign = [](Stored stored) {
            if (std::isnan(stored.date)) stored.date = NAN;
            return stored.describe();
        };
        ASSERT_EQ(without_sign(found), without_sign(expected[row])) << "row " << row;
    }
}

TEST(Catalog, KeepsEveryValueBeforeAndAfterRunsAreJoined) {
    const Schema schema;
    for (uint64_t seed = 0; seed < rounds(12); ++seed) {
        SCOPED_TRACE(seed);
        Random random(seed);
        const TemporaryFolder folder;
        for (const std::string_view name : {layout::text, layout::catalog}) make_folders(folder / name);
        SegmentRecord segment{.name = "joined"};
        std::vector<Stored> rows;
        for (uint64_t run = random.between(2, 6); run > 0; --run) {
            RowWriter writer(folder.path(), std::to_string(run), schema);
            const auto odds = random.pick<uint64_t>({1, 2, 41, 1'000'000, 1'000'001});
            for (auto left = random.pick<uint64_t>({0, 1, 5, 300}); left > 0; --left) {
                const Stored& row = rows.emplace_back(make_row(random, odds));
                const std::vector<SlotValue> values(std::isnan(row.date) ? 0 : 1, {0, row.date});
                writer.add({row.item, row.is_text_chunk, row.document, row.thumbnails}, row.words,
                           row.likeness, values);
            }
            segment.runs.push_back(writer.finish());
        }
        expect_rows(Segment(folder.path(), segment), rows);
        use_joined_files(segment, join_catalogs(folder.path(), segment, [] {}),
                         join_text(folder.path(), schema, segment, [] {}));
        expect_rows(Segment(folder.path(), segment), rows);
    }
}

TEST(Catalog, IgnoresUnknownColumnsAndNoticesShortOnes) {
    const TemporaryFolder folder;
    const Item item{.id = id_for(1), .path = "a.txt"};
    CatalogWriter writer;
    writer.add({item, false, "text"}, 1);
    std::vector<Column> columns = writer.columns();
    columns.push_back({"later", "x"});
    write_column_file(folder / "part", columns);

    const CatalogReader part(folder / "part", 1);
    EXPECT_EQ(part.item(0).path, "a.txt");
    EXPECT_THROW(part.words(1), DamageError);
    EXPECT_THROW(CatalogReader(folder / "part", 2), DamageError);
}

}  // namespace
}  // namespace windrow
