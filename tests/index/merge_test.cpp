// The merge against its oracle: the same collection, written by Xapian's own API.

#include <gtest/gtest.h>
#include <xapian.h>

#include <map>
#include <sstream>

#include "base/error.h"
#include "base/time.h"
#include "index/postings/database.h"
#include "test_index.h"

namespace windrow {
namespace {

using namespace index;

std::string word(uint64_t number) {
    // Some are prefixes of others, and some are long enough to fill branch blocks.
    return "w" + std::to_string(number) + std::string(number % 7 == 3 ? number % 110 : 0, 'x');
}

struct Scale {
    uint64_t items;
    uint64_t longest_value;
    uint64_t vocabulary;
};

/// Makes a random item, and the document that it should become, without any of Windrow's text code.
Values make_item(Random& random, const Scale& scale, size_t number, Xapian::Document& document) {
    Values values;
    Xapian::termpos position = 0;
    for (uint64_t count = random.below(4); count > 0; --count) {
        const auto [field, prefix] = random.pick<std::pair<Field, std::string>>(
            {{Field::body, ""}, {Field::body, ""}, {Field::subject, "XS"}, {Field::author, "A"}});
        if (position > 0) position += 1000;
        std::string text;
        for (uint64_t words = 1 + random.skewed_below(scale.longest_value); words > 0; --words) {
            const std::string next = word(random.skewed_below(scale.vocabulary));
            (text += next) += ' ';
            document.add_posting(prefix + next, ++position);
        }
        values.emplace_back(field, text);
    }
    if (random.one_in(2)) {
        const int64_t seconds = static_cast<int64_t>(random.below(4'000'000'000)) - 1'000'000'000;
        values.emplace_back(Field::date, format_utc(seconds));
        document.add_value(0, Xapian::sortable_serialise(static_cast<double>(seconds)));
    }
    document.add_value(1, Xapian::sortable_serialise(static_cast<double>(number * 1000)));
    document.add_boolean_term("XKother");
    document.add_boolean_term("XUok");
    document.set_data("id=" + id_for(number).hex() + "\nsource=\npath=" + std::to_string(number));
    return values;
}

std::vector<uint64_t> describe_term(const Xapian::Database& database, const std::string& term) {
    std::vector<uint64_t> numbers = {database.get_termfreq(term), database.get_collection_freq(term)};
    for (auto posting = database.postlist_begin(term); posting != database.postlist_end(term); ++posting) {
        numbers.insert(numbers.end(), {*posting, posting.get_wdf(), posting.get_doclength()});
        numbers.insert(numbers.end(), posting.positionlist_begin(), posting.positionlist_end());
    }
    return numbers;
}

std::vector<std::string> describe_slot(const Xapian::Database& database, Xapian::valueno slot) {
    std::vector<std::string> facts = {std::to_string(database.get_value_freq(slot)),
                                      database.get_value_lower_bound(slot),
                                      database.get_value_upper_bound(slot)};
    for (auto value = database.valuestream_begin(slot); value != database.valuestream_end(slot); ++value) {
        facts.push_back(std::to_string(value.get_docid()) + ':' + *value);
    }
    return facts;
}

void expect_same(const Xapian::Database& merged, const Xapian::Database& oracle, Random& random) {
    ASSERT_EQ(merged.get_doccount(), oracle.get_doccount());
    EXPECT_EQ(merged.get_lastdocid(), oracle.get_lastdocid());
    EXPECT_EQ(merged.get_total_length(), oracle.get_total_length());
    EXPECT_EQ(merged.get_doclength_lower_bound(), oracle.get_doclength_lower_bound());
    EXPECT_EQ(merged.get_doclength_upper_bound(), oracle.get_doclength_upper_bound());
    EXPECT_EQ(merged.has_positions(), oracle.has_positions());

    const std::vector<std::string> terms(oracle.allterms_begin(), oracle.allterms_end());
    ASSERT_TRUE(std::vector<std::string>(merged.allterms_begin(), merged.allterms_end()) == terms);
    for (const std::string& term : terms) {
        ASSERT_TRUE(describe_term(merged, term) == describe_term(oracle, term)) << term;
        ASSERT_EQ(merged.get_wdf_upper_bound(term), oracle.get_wdf_upper_bound(term)) << term;
        // Skipping goes by the chunks' keys, which reading in order never looks at.
        const auto target = static_cast<Xapian::docid>(random.between(1, oracle.get_doccount()));
        const auto skip = [&](const Xapian::Database& database) {
            auto posting = database.postlist_begin(term);
            posting.skip_to(target);
            return posting == database.postlist_end(term) ? 0 : *posting;
        };
        ASSERT_EQ(skip(merged), skip(oracle)) << term;
    }
    for (const Xapian::valueno slot : {0U, 1U})
        ASSERT_TRUE(describe_slot(merged, slot) == describe_slot(oracle, slot));
    for (Xapian::docid docid = oracle.get_doccount(); docid > 0; --docid) {
        const Xapian::Document document = merged.get_document(docid);
        ASSERT_EQ(merged.get_doclength(docid), oracle.get_doclength(docid));
        ASSERT_EQ(document.get_data(), oracle.get_document(docid).get_data());
        ASSERT_EQ(document.get_value(1), oracle.get_document(docid).get_value(1));
    }
}

void check_both_ways(uint64_t seed, const Scale& scale) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Random random(seed);
    const TemporaryFolder folder;
    Xapian::WritableDatabase oracle(folder / "oracle",
                                    Xapian::DB_CREATE | Xapian::DB_NO_SYNC | Xapian::DB_NO_TERMLIST);
    std::vector<Values> items;
    for (size_t number = 0; number < scale.items; ++number) {
        Xapian::Document document;
        items.push_back(make_item(random, scale, number, document));
        oracle.add_document(document);
    }
    oracle.commit();

    const IndexShape shape{.rows_in_run = 1 + scale.items / random.between(1, 12),
                           .team_size = random.between(1, 9),
                           .schema{.xapian = "full"}};
    const std::string merged =
        folder / build_index(folder.path(), items, shape, random).segments.at(0).folder();
    std::ostringstream report;
    EXPECT_EQ(Xapian::Database::check(merged, 0, &report), 0U) << report.str();
    expect_same(Xapian::Database(merged), oracle, random);
}

TEST(Merge, MatchesXapianWithNoDocuments) {
    for (uint64_t seed = 0; seed < 4; ++seed) check_both_ways(seed, {0, 1, 1});
}

TEST(Merge, MatchesXapianOnTinyCollections) {
    for (uint64_t seed = 0; seed < rounds(30); ++seed) check_both_ways(seed, {1 + seed % 5, 5, 6});
}

TEST(Merge, MatchesXapianAcrossBlocksAndChunks) {
    for (uint64_t seed = 0; seed < rounds(5); ++seed) check_both_ways(seed, {1500, 150, 3000});
}

TEST(Merge, MatchesXapianWithPositionListsInManyPieces) {
    for (uint64_t seed = 0; seed < rounds(2); ++seed) check_both_ways(seed, {8, 400'000, 12});
}

TEST(Merge, MatchesXapianWithThreeByteDocidsAndManyExtents) {
    for (uint64_t seed = 0; seed < rounds(1); ++seed) check_both_ways(seed, {36'000, 30, 40'000});
}

class Glass : public testing::Test {
  protected:
    TemporaryFolder folder;
    std::map<std::string, uint64_t, std::less<>> blocks;
    glass::DatabaseWriter writer{folder.path(),
                                 [this](std::string_view table, uint64_t count) {
                                     return (blocks[std::string(table)] += count) - count;
                                 },
                                 0, true};
};

TEST_F(Glass, RefusesCountsThatXapianWouldWrap) {
    EXPECT_THROW(writer.begin_term("the", 1, uint64_t{1} << 32), Error);
    EXPECT_THROW(writer.begin_lengths(uint64_t{1} << 32), Error);
    EXPECT_THROW(writer.add_length(1, uint64_t{1} << 32), Error);
}

TEST_F(Glass, KeepsTheWidestDocidsAndPositions) {
    const std::vector<uint32_t> docids = {1,        32767,          32768,    (1U << 22) - 1,
                                          1U << 22, (1U << 29) - 1, 1U << 29, 4'000'000'000};
    const std::vector<uint32_t> positions = {1, 2, 70'000, 2'147'483'648, 4'000'000'000, 4'294'967'294};
    std::string encoded(encoded_gaps_bound(positions.size()), '\0');
    encoded.resize(encode_gaps(positions, encoded.data()) - encoded.data());
    writer.begin_term("wide", docids.size(), docids.size() * positions.size());
    for (const uint32_t docid : docids) writer.add_posting(docid, positions.size(), encoded);
    glass::DatabaseShare share = writer.finish();
    share.documents = docids.back();
    share.shortest = share.longest = positions.size();
    glass::join_database(folder.path(), {share});

    const Xapian::Database database(folder.path());
    EXPECT_EQ(std::vector<uint32_t>(database.postlist_begin("wide"), database.postlist_end("wide")), docids);
    for (const uint32_t docid : docids) {
        EXPECT_EQ(std::vector<uint32_t>(database.positionlist_begin(docid, "wide"),
                                        database.positionlist_end(docid, "wide")),
                  positions);
    }
}

}  // namespace
}  // namespace windrow
