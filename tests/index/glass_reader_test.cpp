#include <fcntl.h>
#include <gtest/gtest.h>
#include <xapian.h>

#include <map>

#include "base/error.h"
#include "index/postings/database.h"
#include "index/postings/positions.h"
#include "index/postings/reader.h"
#include "support.h"

namespace windrow::index::glass {
namespace {

using Numbers = std::vector<uint32_t>;

constexpr uint32_t documents = 40'000;
/// With the odds against each document having it. Long terms make a deep tree.
const std::map<std::string, uint64_t> terms = {
    {"a", 3}, {"ab", 5000}, {"b" + std::string(120, 'x'), 4}, {"c", 300}};

void write_database(const std::string& folder, Random& random) {
    std::map<std::string_view, uint64_t> blocks;
    DatabaseWriter writer(
        folder, [&](std::string_view table, uint64_t count) { return (blocks[table] += count) - count; },
        true);
    writer.begin_lengths(documents);
    for (uint32_t docid = 1; docid <= documents; ++docid) writer.add_length(docid, 9000 + docid % 977);
    for (const auto& [term, odds] : terms) {
        Numbers docids;
        for (uint32_t docid = 1; docid <= documents; ++docid) {
            if (random.one_in(odds)) docids.push_back(docid);
        }
        writer.begin_term(term, docids.size(), docids.size());
        for (const uint32_t docid : docids) {
            Numbers positions(odds == 5000 ? 9000 : 1 + random.skewed_below(12));
            const auto widest = random.pick<uint64_t>({1, 3, 400'000});
            uint32_t last = 0;
            for (uint32_t& position : positions) position = last += random.between(1, widest);
            std::string bytes(encoded_positions_bound(positions.size()), '\0');
            writer.add_posting(docid, positions.size(),
                               {bytes.data(), encode_positions(positions, bytes.data())});
        }
    }
    join_database(folder, {writer.finish()});
}

/// The docid, count, length and positions at each stop of a walk through a term's list.
Numbers walk(const DatabaseReader& database, const std::string& term, uint32_t stride) {
    Numbers numbers;
    PostingList list(database, term);
    PostingList lengths = PostingList::of_lengths(database);
    PositionList positions(database, term);
    for (; list.docid() <= documents && numbers.size() < 1'000'000;
         stride == 1 ? list.next() : void(list.skip_to(list.docid() + stride))) {
        lengths.skip_to(list.docid());
        numbers.insert(numbers.end(), {list.docid(), list.count(), lengths.count()});
        for (positions.open(list.docid());
             positions.position() != PositionList::end && numbers.size() < 1'000'000; positions.next())
            numbers.push_back(positions.position());
    }
    return numbers;
}

Numbers walk(const Xapian::Database& database, const std::string& term, uint32_t stride) {
    Numbers numbers;
    for (auto list = database.postlist_begin(term); list != database.postlist_end(term);
         list.skip_to(*list + stride)) {
        numbers.insert(numbers.end(), {*list, list.get_wdf(), list.get_doclength()});
        std::copy(list.positionlist_begin(), list.positionlist_end(), std::back_inserter(numbers));
    }
    return numbers;
}

TEST(GlassReader, ReadsWhatXapianReads) {
    const TemporaryFolder folder;
    Random random(1);
    write_database(folder.path(), random);
    const Xapian::Database oracle(folder.path());
    const DatabaseReader database(folder.path());
    for (const auto& [term, odds] : terms) {
        EXPECT_EQ(PostingList(database, term).size(), oracle.get_termfreq(term));
        for (const uint32_t stride : {1, 17, 2500, 39'000})
            EXPECT_TRUE(walk(database, term, stride) == walk(oracle, term, stride)) << term << ' ' << stride;
    }
    for (const char* absent : {"0", "aa", "b", "z"})
        EXPECT_EQ(PostingList(database, absent).docid(), PostingList::end);
    EXPECT_EQ(PositionList(database, "aa").open(1), PositionList::end);
    EXPECT_TRUE(database.has_term_starting("a") && database.has_term_starting("bx"));
    EXPECT_FALSE(database.has_term_starting("aa") || database.has_term_starting("d"));
}

TEST(GlassReader, StaysWithinADamagedFile) {
    const TemporaryFolder folder;
    Random random(2);
    write_database(folder.path(), random);
    size_t noticed = 0;
    for (uint64_t round = 0; round < rounds(40); ++round) {
        const File file = File::open(folder / (round % 2 == 0 ? "postlist.glass" : "position.glass"), O_RDWR);
        const std::string sound = read_file(file.path());
        std::string damaged = sound;
        for (size_t at = 0; at < damaged.size(); at += random.below(600))
            damaged[at] = static_cast<char>(random.below(256));
        file.write_at(0, damaged);
        try {
            for (const auto& [term, odds] : terms)
                walk(DatabaseReader(folder.path()), term, round % 4 < 2 ? 1 : 99);
        } catch (const DamageError&) {
            ++noticed;
        }
        file.write_at(0, sound);
    }
    EXPECT_GT(noticed, 10U);
}

}  // namespace
}  // namespace windrow::index::glass
