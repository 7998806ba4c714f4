#include <algorithm>

#include "index/postings/segment_postings.h"
#include "index/read/row_reader.h"
#include "search/match/scope.h"

namespace windrow::search {
namespace {

class TermCursor final : public Cursor {
  public:
    /// `bm25` is null if the term does not count towards the score.
    TermCursor(const index::SegmentPostings& postings, index::RowReader& catalog, DocRange rows,
               index::PostingList list, const Bm25* bm25)
        : list_(std::move(list)), postings_(postings), catalog_(catalog), bm25_(bm25), end_(rows.end) {
        doc_ = advance(rows.first);
    }

    int64_t score() override {
        return bm25_ == nullptr || list_.count() == 0 ? 0 : bm25_->score(list_.count(), catalog_.words(doc_));
    }

    int64_t highest_score() const override { return bm25_ == nullptr ? 0 : bm25_->ceiling(); }

    void collect(uint32_t end, Batch& batch) override {
        const size_t size = batch.size =
            list_.read(end, std::span(batch.docs).first(batch.wanted), batch.counts.data());
        doc_ = within_scope(list_.row());
        std::fill_n(batch.scores.begin(), size, 0);
        if (bm25_ == nullptr) return;
        // Once the best hits score well, most rows have too few occurrences for their lengths to matter.
        const Bm25 bm25 = *bm25_;
        const uint32_t least_count = bm25.least_occurrences_for(batch.least_score);
        if (least_count == UINT32_MAX) return;
        // With no branch for each row, the CPU can wait for many lengths at once.
        std::array<uint16_t, Batch::capacity> contenders;
        size_t count = 0;
        for (size_t at = 0; at < size; ++at) {
            contenders[count] = static_cast<uint16_t>(at);
            count += batch.counts[at] >= least_count ? 1 : 0;
        }
        for (const size_t at : std::span(contenders).first(count))
            batch.scores[at] = catalog_.words(batch.docs[at]);
        for (const size_t at : std::span(contenders).first(count))
            batch.scores[at] = bm25.score(batch.counts[at], static_cast<double>(batch.scores[at]));
    }

    void find_extents(const TextWindow&, bool, Extents& found) override {
        if (!positions_) positions_ = std::make_unique<index::PositionReader>(postings_, list_.term());
        found.clear();
        for (const uint32_t position : positions_->read(list_)) found.push_back({position, position});
    }

  private:
    uint32_t advance(uint32_t target) override { return within_scope(list_.skip_to(target)); }
    uint32_t within_scope(uint32_t row) const { return row < end_ ? row : end_of_list; }

    index::PostingList list_;
    const index::SegmentPostings& postings_;
    index::RowReader& catalog_;
    const Bm25* bm25_;
    std::unique_ptr<index::PositionReader> positions_;
    uint32_t end_;
};

class RowScope final : public Scope {
  public:
    RowScope(const Postings& postings, uint32_t segment, DocRange rows, const Check& check)
        : Scope(rows, check),
          index_(postings.index()),
          has_scores_(postings.options().scores),
          segment_(segment),
          postings_(index_.segments()[segment].postings()),
          catalog_(index_.segments()[segment]) {}

    RowRef item(uint32_t doc) const override { return {segment_, doc}; }
    std::vector<index::TextPart> parts(uint32_t) const override { return {}; }

  private:
    std::unique_ptr<Cursor> open_term(const Postings::Term& term, bool is_scored) const override {
        return std::make_unique<TermCursor>(postings_, catalog_, docs(),
                                            term.lists.empty()
                                                ? postings_.postings_of(term.text)
                                                : index::PostingList(term.lists[segment_].value(), term.text),
                                            is_scored && has_scores_ ? &term.bm25 : nullptr);
    }

    std::unique_ptr<Cursor> open_range(const Range& range) const override {
        return make_filter(docs(), [range, slot = analysis::value_slot(range.field),
                                    catalog = index::RowReader(catalog_.segment())](uint32_t row) mutable {
            const double value = catalog.value(slot, row);
            return value >= range.low && value <= range.high;
        });
    }

    std::unique_ptr<Cursor> open_list(const Hits& hits, bool is_scored) const override {
        const auto from = [&](uint32_t row) {
            return std::ranges::lower_bound(hits, item(row), {}, &Hit::item);
        };
        return make_list_cursor({from(docs().first), from(docs().end)}, is_scored);
    }

    bool is_dense(uint64_t estimate) const override { return estimate > index_.live_rows() / 256; }

    const index::Index& index_;
    bool has_scores_;
    uint32_t segment_;
    const index::SegmentPostings& postings_;
    mutable index::RowReader catalog_;
};

}  // namespace

std::unique_ptr<Scope> scope_of_rows(const Postings& postings, uint32_t segment, DocRange rows,
                                     const Check& check) {
    return std::make_unique<RowScope>(postings, segment, rows, check);
}

}  // namespace windrow::search
