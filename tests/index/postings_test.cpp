#include <fcntl.h>
#include <gtest/gtest.h>
#include <xapian.h>

#include <map>

#include "base/error.h"
#include "index/postings/segment_postings.h"
#include "index/write/merge/share_writer.h"
#include "support.h"

namespace windrow::index {
namespace {

using Numbers = std::vector<uint32_t>;

constexpr uint32_t rows = 40'000;
/// With the odds against each row having it. Long terms make a deep tree.
const std::map<std::string, uint64_t> terms = {
    {"a", 3}, {"ab", 5000}, {"b" + std::string(120, 'x'), 4}, {"c", 300}, {"d", 60}};

/// The same seed gives the same postings.
SegmentRecord write_database(const std::string& index, bool keeps_positions, uint64_t seed) {
    Random random(seed);
    const SegmentRecord record{.name = keeps_positions ? "full" : "compact"};
    const std::string folder = join_path(index, record.folder());
    make_folders(folder);
    std::map<std::string_view, uint64_t> blocks;
    glass::DatabaseWriter writer(
        folder, [&](std::string_view table, uint64_t count) { return (blocks[table] += count) - count; }, 0,
        keeps_positions);
    writer.begin_lengths(rows);
    for (uint32_t docid = 1; docid <= rows; ++docid) writer.add_length(docid, 9000 + docid % 977);
    for (const auto& [term, odds] : terms) {
        Numbers docids;
        for (uint32_t docid = 1; docid <= rows; ++docid) {
            if (random.one_in(odds)) docids.push_back(docid);
        }
        writer.begin_term(term, docids.size(), docids.size());
        for (const uint32_t docid : docids) {
            Numbers positions(odds == 5000 ? 9000 : random.one_in(300) ? 200 : 1 + random.skewed_below(12));
            const uint64_t widest =
                std::min(uint64_t{1} << random.below(32), UINT32_MAX / positions.size() - 1);
            uint32_t last = 0;
            for (uint32_t& position : positions) position = last += random.between(1, widest);
            std::string bytes(encoded_gaps_bound(positions.size()) + copy_slack, '\0');
            writer.add_posting(docid, positions.size(), {bytes.data(), encode_gaps(positions, bytes.data())});
        }
    }
    return complete_segment(index, record, {{writer.finish()}});
}

/// The row, count and positions at each stop of a walk through a term's list.
Numbers walk(const SegmentPostings& postings, const std::string& term, uint32_t stride) {
    Numbers numbers;
    PositionReader positions(postings, term);
    for (PostingList list = postings.postings_of(term);
         list.row() != end_of_list && numbers.size() < 1'000'000;
         stride == 1 ? list.next() : void(list.skip_to(list.row() + stride))) {
        numbers.insert(numbers.end(), {list.row(), list.count()});
        std::ranges::copy(positions.read(list), std::back_inserter(numbers));
    }
    return numbers;
}

Numbers walk(const Xapian::Database& database, const std::string& term, uint32_t stride) {
    Numbers numbers;
    for (auto list = database.postlist_begin(term); list != database.postlist_end(term);
         list.skip_to(*list + stride)) {
        numbers.insert(numbers.end(), {*list - 1, list.get_wdf()});
        std::copy(list.positionlist_begin(), list.positionlist_end(), std::back_inserter(numbers));
    }
    return numbers;
}

TEST(Postings, BothKindsGiveWhatXapianReadsInTheFullOne) {
    const TemporaryFolder folder;
    const SegmentRecord full = write_database(folder.path(), true, 1);
    const Xapian::Database oracle(folder / full.folder());
    for (const SegmentRecord& record : {full, write_database(folder.path(), false, 1)}) {
        SCOPED_TRACE(record.name);
        const SegmentPostings postings(folder.path(), record, rows);
        for (const auto& [term, odds] : terms) {
            EXPECT_EQ(postings.postings_of(term).size(), oracle.get_termfreq(term));
            for (const uint32_t stride : {1, 17, 130, 2500, 39'000})
                EXPECT_TRUE(walk(postings, term, stride) == walk(oracle, term, stride))
                    << term << ' ' << stride;
        }
        for (const char* absent : {"0", "aa", "b", "z"})
            EXPECT_EQ(postings.postings_of(absent).row(), end_of_list);
        EXPECT_TRUE(postings.has_term_starting("a") && postings.has_term_starting("bx"));
        EXPECT_FALSE(postings.has_term_starting("aa") || postings.has_term_starting("e"));
    }
}

TEST(Postings, BatchesEndWhereSingleStepsDo) {
    const TemporaryFolder folder;
    const SegmentRecord record = write_database(folder.path(), false, 3);
    const SegmentPostings postings(folder.path(), record, rows);
    Random random(3);
    for (const auto& [term, odds] : terms) {
        PostingList by_steps = postings.postings_of(term);
        for (PostingList by_batches = by_steps; by_batches.row() != end_of_list;) {
            const auto end = static_cast<uint32_t>(by_batches.row() + 1 + random.skewed_below(9000));
            Numbers found(random.between(1, 700));
            Numbers counts(found.size());
            const size_t taken = by_batches.read(end, found, counts.data());
            for (size_t at = 0; at < taken; ++at, by_steps.next())
                ASSERT_EQ(std::pair(found[at], counts[at]), std::pair(by_steps.row(), by_steps.count()));
            ASSERT_LT(found.at(taken - 1), end);
            ASSERT_TRUE(taken == found.size() || by_batches.row() >= end);
            ASSERT_EQ(by_batches.row(), by_steps.row());
            if (by_steps.row() == end_of_list) break;
            ASSERT_EQ(by_batches.occurrences_before_in_chunk(), by_steps.occurrences_before_in_chunk());
        }
    }
}

TEST(Postings, DamageIsAnErrorThatNamesAFile) {
    const TemporaryFolder folder;
    const SegmentRecord full = write_database(folder.path(), true, 2);
    const SegmentRecord compact = write_database(folder.path(), false, 2);
    Random random(2);
    size_t noticed = 0;
    for (uint64_t round = 0; round < rounds(90); ++round) {
        const SegmentRecord& record = round % 3 == 0 ? full : compact;
        const char* name = std::array{"position.glass", "postlist.glass", "positions-00.bits"}[round % 3];
        const File file = File::open(join_path(folder / record.folder(), name), O_RDWR);
        const std::string sound = read_file(file.path());
        std::string damaged = sound;
        const auto farthest = random.pick<uint64_t>({600, 20'000});
        for (size_t at = 0; (at += random.below(farthest)) < damaged.size();)
            damaged[at] = static_cast<char>(random.below(256));
        file.write_at(0, damaged);
        try {
            const SegmentPostings postings(folder.path(), record, rows);
            for (const auto& [term, odds] : terms) walk(postings, term, round % 2 == 0 ? 1 : 99);
        } catch (const DamageError& error) {
            EXPECT_TRUE(std::string_view(error.what()).starts_with(folder / record.folder())) << error.what();
            ++noticed;
        }
        file.write_at(0, sound);
    }
    EXPECT_GT(noticed, 20U);
}

}  // namespace
}  // namespace windrow::index
