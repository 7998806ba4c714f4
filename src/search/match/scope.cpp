#include "search/match/scope.h"

#include <algorithm>

#include "search/match/boolean_cursors.h"
#include "search/match/proximity_cursors.h"
#include "search/match/wrapping_cursors.h"

namespace windrow::search {
namespace {

class ListCursor final : public Cursor {
  public:
    ListCursor(std::span<const Hit> hits, bool is_scored, Hits owned)
        : owned_(std::move(owned)), rest_(hits), is_scored_(is_scored) {
        doc_ = rest_.empty() ? end_of_list : rest_.front().item.row;
    }

    int64_t score() override { return is_scored_ ? rest_.front().score : 0; }

  private:
    uint32_t advance(uint32_t target) override {
        // The step doubles, so a near target is found at once.
        size_t step = 1;
        for (; step < rest_.size() && rest_[step].item.row < target; step *= 2) rest_ = rest_.subspan(step);
        const auto near = rest_.first(std::min(step, rest_.size()));
        const auto row_of = [](const Hit& hit) { return hit.item.row; };
        rest_ = rest_.subspan(std::ranges::lower_bound(near, target, {}, row_of) - near.begin());
        return rest_.empty() ? end_of_list : rest_.front().item.row;
    }

    Hits owned_;
    std::span<const Hit> rest_;
    bool is_scored_;
};

}  // namespace

std::unique_ptr<Cursor> make_list_cursor(std::span<const Hit> hits, bool is_scored, Hits owned) {
    return std::make_unique<ListCursor>(hits, is_scored, std::move(owned));
}

PlacedCursor::PlacedCursor(const Scope& scope, std::unique_ptr<Cursor> candidates, const Query& query)
    : scope_(scope), candidates_(std::move(candidates)), reach_(reach_of(query)) {
    is_exact_ = false;
    doc_ = candidates_->doc();
}

bool PlacedCursor::test() {
    if (++tests_ == 0) scope_.check()();
    const std::vector<index::TextPart> parts = scope_.parts(doc_);
    if (parts.empty()) candidates_->find_extents({}, true, found_);
    // A part at a time, so that memory does not follow the size of the text.
    for (size_t part = 0; part < parts.size() && (part == 0 || found_.empty()); ++part)
        find_in_part(parts, part, 0);
    return !found_.empty();
}

const Extents& PlacedCursor::matches_around(RowRef row) {
    const std::vector<index::TextPart> parts = scope_.parts(doc_);
    if (parts.empty()) {
        candidates_->find_extents({}, true, found_);
    } else {
        find_in_part(parts, std::ranges::find(parts, row, &index::TextPart::row) - parts.begin(), reach_);
    }
    return found_;
}

/// Finds the matches that start in a part, or up to `lead` positions before it. A match may cross a cut, so
/// the positions within its reach are read too.
void PlacedCursor::find_in_part(const std::vector<index::TextPart>& parts, size_t part, uint64_t lead) {
    scope_.check()();
    const auto less = [](uint64_t position, uint64_t distance) {
        return position - std::min(position, distance);
    };
    const uint64_t before = less(parts[part].position_base, lead);
    const uint64_t last = part + 1 < parts.size() ? parts[part + 1].position_base : UINT64_MAX - reach_;
    TextWindow window{{}, less(before, reach_) + 1, last + reach_};
    size_t from = part;
    size_t to = part + 1;
    while (from > 0 && parts[from].position_base >= window.first_position) --from;
    while (to < parts.size() && parts[to].position_base < window.last_position) ++to;
    window.parts = std::span(parts).subspan(from, to - from);
    candidates_->find_extents(window, true, found_);
    std::erase_if(found_,
                  [&](const Extent& extent) { return extent.first <= before || extent.first > last; });
}

std::unique_ptr<PlacedCursor> Scope::open_placed(const Plan& plan) const {
    return std::make_unique<PlacedCursor>(*this, open(plan.operands.front()), *plan.query);
}

std::unique_ptr<Cursor> Scope::open(const Plan& plan) const {
    const auto open_operands = [&] {
        Cursors cursors;
        cursors.reserve(plan.operands.size());
        for (const Plan& operand : plan.operands) {
            if (cursors.size() % 256 == 255) check_();
            std::unique_ptr<Cursor> cursor = open(operand);
            // Most terms of a wildcard have nothing in a given scope.
            if (plan.kind != Plan::Kind::any_of || cursor->doc() != end_of_list)
                cursors.push_back(std::move(cursor));
        }
        return cursors;
    };
    switch (plan.kind) {
        using enum Plan::Kind;
        case everything: return std::make_unique<AllDocs>(docs_);
        case term: return open_term(*plan.term, plan.is_scored);
        case range: return open_range(std::get<Range>(plan.query->node));
        case list: return open_list(*plan.list, plan.is_scored);
        case test:
            return make_filter(docs_, [this, passes = plan.test ? plan.test : plan.make_test()](
                                          uint32_t doc) { return passes(item(doc)); });
        case all_of: return std::make_unique<Conjunction>(open_operands());
        case negation: return make_negation(docs_, open(plan.operands.front()));
        case placed: return open_placed(plan);
        case weighted:
            return make_weighted(open(plan.operands.front()), std::get<Phrase>(plan.query->node).weight);
        case in_spans:
            return make_in_spans(*this, *plan.index, open(plan.operands.front()),
                                 std::get<Phrase>(plan.query->node));
        case near:
            return make_near(std::get<Near>(plan.query->node), open(plan.operands[0]), open(plan.operands[1]),
                             check_);
        case phrase: {
            std::vector<uint64_t> estimates(plan.operands.size());
            std::ranges::transform(plan.operands, estimates.begin(), &Plan::estimate);
            return make_phrase(std::get<Phrase>(plan.query->node), open_operands(), estimates);
        }
        case any_of: break;
    }
    Cursors cursors = open_operands();
    if (cursors.size() == 1) return std::move(cursors.front());
    return std::make_unique<Disjunction>(std::move(cursors), is_dense(plan.estimate));
}

}  // namespace windrow::search
