#include <algorithm>

#include "index/postings/segment_postings.h"
#include "index/read/row_reader.h"
#include "search/match/scope.h"

namespace windrow::search {
namespace {

class SplitTermCursor final : public Cursor {
  public:
    SplitTermCursor(const Postings& postings, const Postings::Term& term, bool is_scored)
        : postings_(postings), term_(term), rest_(term.in_split_items), is_scored_(is_scored) {
        doc_ = advance(0);
    }

    int64_t score() override {
        const uint64_t occurrences = rest_.front().second;
        if (!is_scored_ || occurrences == 0) return 0;
        const uint64_t words = postings_.index().part_at(postings_.split_items().item(doc_))->item_words;
        return term_.bm25.score(static_cast<double>(occurrences), static_cast<double>(words));
    }

    void find_extents(const TextWindow& window, bool, Extents& found) override {
        found.clear();
        for (const index::TextPart& part : window.parts) {
            const index::SegmentPostings& segment = postings_.index().segments()[part.row.segment].postings();
            index::PostingList list = segment.postings_of(term_.text);
            if (list.skip_to(part.row.row) != part.row.row) continue;
            index::PositionReader positions(segment, term_.text);
            for (const uint32_t in_part : positions.read(list)) {
                const uint64_t position = part.position_base + in_part;
                if (position >= window.first_position && position <= window.last_position)
                    found.push_back({position, position});
            }
        }
    }

  private:
    using Holder = std::pair<uint32_t, uint64_t>;

    uint32_t advance(uint32_t target) override {
        rest_ = {std::ranges::lower_bound(rest_, target, {}, &Holder::first), rest_.end()};
        return rest_.empty() ? end_of_list : rest_.front().first;
    }

    const Postings& postings_;
    const Postings::Term& term_;
    std::span<const Holder> rest_;
    bool is_scored_;
};

class SplitScope final : public Scope {
  public:
    explicit SplitScope(const Postings& postings)
        : Scope({0, postings.split_items().size()}, postings.options().check),
          postings_(postings),
          index_(postings.index()) {}

    RowRef item(uint32_t doc) const override { return postings_.split_items().item(doc); }

    std::vector<index::TextPart> parts(uint32_t doc) const override {
        std::vector<index::TextPart> all;
        for (const RowRef row : index_.rows_of(item(doc))) all.push_back(*index_.part_at(row));
        return all;
    }

  private:
    std::unique_ptr<Cursor> open_term(const Postings::Term& term, bool is_scored) const override {
        return std::make_unique<SplitTermCursor>(postings_, term, is_scored && postings_.options().scores);
    }

    std::unique_ptr<Cursor> open_range(const Range& range) const override {
        return make_filter(docs(), [this, range](uint32_t doc) {
            return std::ranges::any_of(index_.rows_of(item(doc)), [&](RowRef row) {
                const double value = index::RowReader(index_.segments()[row.segment])
                                         .value(analysis::value_slot(range.field), row.row);
                return value >= range.low && value <= range.high;
            });
        });
    }

    std::unique_ptr<Cursor> open_list(const Hits& hits, bool is_scored) const override {
        Hits numbered;
        for (uint32_t segment = 0; segment < index_.segment_count(); ++segment) {
            for (const uint32_t row : index_.segments()[segment].part_rows().all) {
                const auto hit = std::ranges::lower_bound(hits, RowRef{segment, row}, {}, &Hit::item);
                if (hit != hits.end() && hit->item == RowRef{segment, row})
                    numbered.push_back({{0, postings_.split_items().number_of(hit->item)}, hit->score});
            }
        }
        numbered = gather(std::move(numbered));
        const std::span<const Hit> view = numbered;
        return make_list_cursor(view, is_scored, std::move(numbered));
    }

    bool is_dense(uint64_t) const override { return false; }

    const Postings& postings_;
    const index::Index& index_;
};

}  // namespace

std::unique_ptr<Scope> scope_of_split_items(const Postings& postings) {
    return std::make_unique<SplitScope>(postings);
}

}  // namespace windrow::search
