#include "index/write/merge/fold.h"

#include <fmt/core.h>

#include <cmath>
#include <map>

#include "index/postings/segment_postings.h"
#include "index/read/journal_record.h"
#include "index/read/merged_entries.h"
#include "index/read/row_reader.h"
#include "index/write/merge/dead_rows.h"
#include "index/write/merge/run_join.h"
#include "index/write/merge/share_writer.h"
#include "index/write/remover.h"
#include "index/write/row_writer.h"

namespace windrow::index {
namespace {

/// An index of just the segments of one fold.
Index open_part(const Index& index, Fold fold) {
    Manifest manifest{.schema = index.schema()};
    for (size_t number = fold.first; number < fold.end; ++number)
        manifest.segments.push_back(index.segments()[number].record());
    // Damage would otherwise be copied under new and right checksums.
    for (const StoredFile& file : manifest.files()) check_stored_file(index.folder(), file);
    return {index.folder(), manifest};
}

class FoldWriter {
  public:
    FoldWriter(const Index& index, Fold fold, const std::vector<bool>& is_folded, SegmentRecord folded,
               const std::function<void()>& pause)
        : old_(open_part(index, fold)),
          schema_(old_.schema()),
          dead_(index, fold, is_folded),
          record_(std::move(folded)),
          pause_(pause) {}

    SegmentRecord run() && {
        copy_rows();
        std::map<std::string, uint64_t, std::less<>> blocks;
        const Member only{0, 1,
                          [&](std::string_view table, uint64_t count) {
                              return (blocks[std::string(table)] += count) - count;
                          },
                          [&](uint64_t) { pause_(); }};
        ShareWriter writer(old_.folder(), schema_, record_, only);
        copy_terms(writer);
        copy_tables(writer);
        SegmentShare share = writer.finish();
        for (const Segment& segment : old_.segments())
            std::ranges::copy(segment.record().readers, std::back_inserter(share.readers));
        if (record_.removed_rows > 0)
            write_removed_rows(old_.folder(), record_.generation, record_, removed_);
        return complete_segment(old_.folder(), std::move(record_), {share});
    }

  private:
    void step() {
        if (++steps_ % 4096 == 0) pause_();
    }

    void copy_rows() {
        constexpr size_t most_memory = size_t{64} << 20;
        const std::vector<uint8_t> slots = value_slots(schema_);
        std::optional<RowWriter> writer;
        const auto finish_run = [&] {
            if (writer) record_.runs.push_back(writer->finish());
            writer.reset();
        };
        for (RowRef at; at.segment < old_.segment_count(); ++at.segment) {
            RowReader catalog(old_.segments()[at.segment]);
            for (at.row = 0; at.row < old_.rows_in(at.segment); ++at.row) {
                if (dead_.contains(at)) continue;
                if (!writer)
                    writer.emplace(old_.folder(), fmt::format("{}-{:04}", record_.name, record_.runs.size()),
                                   schema_);
                copy_row(at, catalog, slots, *writer);
                if (writer->memory() > most_memory) finish_run();
            }
        }
        finish_run();
        if (!should_join(record_.runs)) return;
        const std::vector<RunRecord> runs = record_.runs;
        use_joined_files(record_, join_catalogs(old_.folder(), record_, pause_),
                         join_text(old_.folder(), schema_, record_, pause_));
        remove_run_files(old_.folder(), runs);
    }

    void copy_row(RowRef row, RowReader& catalog, const std::vector<uint8_t>& slots, RowWriter& writer) {
        step();
        std::vector<analysis::SlotValue> values;
        for (const uint8_t slot : slots) {
            if (const double value = catalog.value(slot, row.row); !std::isnan(value))
                values.push_back({slot, value});
        }
        const Item item = old_.item(row);
        const std::string document = schema_.text ? old_.document(row) : "";
        const std::string thumbnails = old_.thumbnails(row);
        writer.add({item, old_.is_text_chunk(row), document, thumbnails}, old_.words(row),
                   {old_.fingerprint(row), old_.sketch(row)}, values);
        if (!old_.is_removed(row)) return;
        removed_.insert(dead_.new_number(row));
        record_.removed_rows += 1;
        record_.removed_words += old_.words(row);
    }

    void copy_terms(ShareWriter& writer) {
        PaddedBuffer term;
        std::vector<uint32_t> holders;
        for (MergedEntries terms(old_, {"\x01", analysis::make_key(analysis::Space::address)});
             !terms.done();) {
            const PaddedView text = term.assign(terms.key());
            holders.clear();
            for (; !terms.done() && terms.key() == text; terms.next()) holders.push_back(terms.row().segment);
            copy_term(text, holders, writer);
        }
    }

    void copy_term(PaddedView term, const std::vector<uint32_t>& segments, ShareWriter& writer) {
        const auto for_each_kept = [&](uint32_t segment, auto take) {
            for (PostingList list = old_.segments()[segment].postings().postings_of(term);
                 list.row() != end_of_list; list.next()) {
                if (!dead_.contains({segment, list.row()})) take(list);
            }
        };
        // Xapian's list starts with these totals.
        uint64_t rows = 0;
        uint64_t occurrences = 0;
        for (const uint32_t segment : segments) {
            for_each_kept(segment, [&](const PostingList& list) {
                ++rows;
                occurrences += list.count();
            });
        }
        if (rows == 0) return;
        writer.begin_term(term, rows, occurrences);
        for (const uint32_t segment : segments) {
            std::optional<PositionReader> positions;
            for_each_kept(segment, [&](const PostingList& list) {
                step();
                char* const start = gaps_.room_for(encoded_gaps_bound(list.count()) + copy_slack);
                char* end = start;
                if (schema_.positions && list.count() > 0) {
                    if (!positions) positions.emplace(old_.segments()[segment].postings(), term);
                    end = encode_gaps(positions->read(list), start);
                }
                writer.add_posting({dead_.new_number({segment, list.row()}), list.count(), {start, end}});
            });
        }
    }

    void copy_tables(ShareWriter& writer) {
        for (MergedEntries entries(old_, {analysis::make_key(analysis::Space::address)}); !entries.done();
             entries.next()) {
            step();
            const std::string& key = entries.key();
            Posting posting = entries.posting();
            const bool is_dead =
                analysis::space_of(key) == analysis::Space::source
                    ? dead_.contains(key, entries.row(), decode_journal_entry(posting.payload, old_))
                    : dead_.contains(entries.row());
            if (is_dead) continue;
            posting.row = dead_.new_number(entries.row());
            writer.table_for(key).add(key, posting);
        }
    }

    Index old_;
    const Schema& schema_;
    DeadRows dead_;
    SegmentRecord record_;
    const std::function<void()>& pause_;
    RowSet removed_;
    HugeArray<char> gaps_;
    uint64_t steps_ = 0;
};

}  // namespace

SegmentRecord fold_segments(const Index& index, Fold fold, const std::vector<bool>& is_folded,
                            SegmentRecord folded, const std::function<void()>& pause) {
    return FoldWriter(index, fold, is_folded, std::move(folded), pause).run();
}

}  // namespace windrow::index
