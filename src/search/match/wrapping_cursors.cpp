#include "search/match/wrapping_cursors.h"

#include <algorithm>
#include <cmath>

#include "index/read/column_values.h"

namespace windrow::search {
namespace {

/// Has the candidates of its operand.
class Wrapper : public Cursor {
  public:
    explicit Wrapper(std::unique_ptr<Cursor> operand) : operand_(std::move(operand)) {
        doc_ = operand_->doc();
        is_exact_ = operand_->is_exact();
    }

    int64_t score() override { return operand_->score(); }

    void find_extents(const TextWindow& window, bool any_will_do, Extents& found) override {
        operand_->find_extents(window, any_will_do, found);
    }

  private:
    uint32_t advance(uint32_t target) override { return operand_->seek(target); }
    bool test() override { return operand_->matches(); }

    std::unique_ptr<Cursor> operand_;
};

class Weighted final : public Wrapper {
  public:
    Weighted(std::unique_ptr<Cursor> operand, double weight) : Wrapper(std::move(operand)), weight_(weight) {}

    int64_t score() override { return std::llround(weight_ * static_cast<double>(Wrapper::score())); }

  private:
    double weight_;
};

class InSpans final : public Wrapper {
  public:
    InSpans(const Scope& scope, const index::Index& index, std::unique_ptr<Cursor> words,
            const Phrase& phrase)
        : Wrapper(std::move(words)),
          scope_(scope),
          index_(index),
          column_(*index.side_column(index::column_name(phrase.spans))),
          has_words_(!phrase.words.empty()) {}

    void find_extents(const TextWindow& window, bool /*any_will_do*/, Extents& found) override {
        if (doc_ != doc_of_spans_) load_spans();
        if (!has_words_) {
            found = spans_;
            std::erase_if(found, [&](const Extent& span) {
                return span.last < window.first_position || span.first > window.last_position;
            });
            return;
        }
        Wrapper::find_extents(window, false, found);
        // Both are sorted by their starts, and spans may overlap.
        auto span = spans_.begin();
        uint64_t reach = 0;
        size_t kept = 0;
        for (const Extent place : found) {
            for (; span != spans_.end() && span->first <= place.first; ++span)
                reach = std::max(reach, span->last);
            if (place.last <= reach) found[kept++] = place;
        }
        found.resize(kept);
    }

  private:
    void load_spans() {
        spans_.clear();
        for (const index::ColumnValue& value :
             find_values(index_, column_, scope_.item(doc_)).value_or(index::ColumnValues()))
            spans_.push_back({static_cast<uint64_t>(value.first), static_cast<uint64_t>(value.last)});
        doc_of_spans_ = doc_;
    }

    const Scope& scope_;
    const index::Index& index_;
    const index::SideColumn& column_;
    bool has_words_;
    uint32_t doc_of_spans_ = end_of_list;
    Extents spans_;
};

}  // namespace

std::unique_ptr<Cursor> make_weighted(std::unique_ptr<Cursor> operand, double weight) {
    return std::make_unique<Weighted>(std::move(operand), weight);
}

std::unique_ptr<Cursor> make_in_spans(const Scope& scope, const index::Index& index,
                                      std::unique_ptr<Cursor> words, const Phrase& phrase) {
    return std::make_unique<InSpans>(scope, index, std::move(words), phrase);
}

}  // namespace windrow::search
