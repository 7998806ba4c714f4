#include "search/match/proximity_cursors.h"

#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "search/match/boolean_cursors.h"

namespace windrow::search {
namespace {

class PhraseCursor final : public Conjunction {
  public:
    /// `offsets` has each word's place in the phrase.
    PhraseCursor(Cursors words, std::vector<uint64_t> offsets, uint64_t size)
        : Conjunction(std::move(words)), offsets_(std::move(offsets)), size_(size) {}

    /// The rarest word proposes the places, and each other strikes some out.
    void find_extents(const TextWindow& window, bool, Extents& found) override {
        operands_[0]->find_extents(window, false, found);
        for (size_t word = 1; word < operands_.size() && !found.empty(); ++word) {
            operands_[word]->find_extents(window, false, places_);
            keep_those_followed(found, offsets_[word]);
        }
        for (Extent& extent : found)
            extent = {extent.first - offsets_[0], extent.first - offsets_[0] + size_ - 1};
    }

  private:
    /// A merge without branches, as the CPU could foresee none of them.
    void keep_those_followed(Extents& found, uint64_t offset) const {
        auto kept = found.begin();
        auto place = places_.begin();
        for (auto proposed = found.begin(); proposed != found.end() && place != places_.end();) {
            const uint64_t wanted = proposed->first + offset;
            const uint64_t offered = place->first + offsets_[0];
            kept->first = proposed->first;
            kept += wanted == offered ? 1 : 0;
            proposed += wanted <= offered ? 1 : 0;
            place += offered <= wanted ? 1 : 0;
        }
        found.erase(kept, found.end());
    }

    std::vector<uint64_t> offsets_;
    uint64_t size_;
    Extents places_;
};

/// Calls `take(a, b)` for each b of `later` that starts 1 to `distance` positions after an a of `earlier`
/// ends. When that returns false, it goes on to the next a.
template <class Take>
void for_each_pair(const Extents& earlier, const Extents& later, uint64_t distance, Take take) {
    auto from = later.begin();
    for (const Extent& a : earlier) {
        while (from != later.end() && from->first <= a.first) ++from;
        for (auto b = from; b != later.end() && b->first <= a.last + distance; ++b) {
            if (b->first > a.last && !take(a, *b)) break;
        }
    }
}

class NearCursor final : public Conjunction {
  public:
    /// `excluded` is the right operand of a negated proximity, which a match need not have.
    NearCursor(const Near& near, Cursors operands, std::unique_ptr<Cursor> excluded, const Check& check)
        : Conjunction(std::move(operands)), near_(near), excluded_(std::move(excluded)), check_(check) {}

    void find_extents(const TextWindow& window, bool any_will_do, Extents& found) override {
        // For one row. Only a text that repeats a word without end comes near it.
        constexpr size_t most_pairs = 20'000'000;
        found.clear();
        operands_[0]->find_extents(window, false, left_);
        if (left_.empty()) return;
        right_.clear();
        Cursor& right = near_.negated ? *excluded_ : *operands_[1];
        if (right.seek(doc_) == doc_) right.find_extents(window, false, right_);

        if (near_.negated) has_neighbour_.assign(left_.size(), false);
        const auto join = [&](const Extent& first, const Extent& second, const Extent& of_left) {
            if (++steps_ == 0) check_();
            if (near_.negated) return has_neighbour_[&of_left - left_.data()] = true, true;
            if (!any_will_do && found.size() == most_pairs)
                throw UsageError(
                    "a proximity inside another matches in too many ways; give it a narrower window");
            found.push_back({first.first, second.last});
            return !any_will_do;
        };
        for_each_pair(left_, right_, near_.distance,
                      [&](const Extent& a, const Extent& b) { return join(a, b, a); });
        if (!near_.in_order)
            for_each_pair(right_, left_, near_.distance,
                          [&](const Extent& a, const Extent& b) { return join(a, b, b); });
        for (size_t at = 0; near_.negated && at < left_.size(); ++at) {
            if (!has_neighbour_[at]) found.push_back(left_[at]);
        }
        if (!std::ranges::is_sorted(found)) std::ranges::sort(found);
        found.erase(std::unique(found.begin(), found.end()), found.end());
    }

  private:
    const Near& near_;
    std::unique_ptr<Cursor> excluded_;
    const Check& check_;
    Extents left_;
    Extents right_;
    std::vector<bool> has_neighbour_;
    uint16_t steps_ = 0;
};

}  // namespace

std::unique_ptr<Cursor> make_phrase(const Phrase& phrase, Cursors words,
                                    std::span<const uint64_t> estimates) {
    std::vector<uint64_t> offsets;
    for (size_t at = 0; at < phrase.words.size(); ++at) {
        if (phrase.words[at].match != Word::Match::any) offsets.push_back(at);
    }
    std::vector<size_t> order(words.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](size_t word) { return estimates[word]; });
    Cursors rarest_first;
    std::vector<uint64_t> their_offsets;
    for (const size_t word : order) {
        rarest_first.push_back(std::move(words[word]));
        their_offsets.push_back(offsets[word]);
    }
    return std::make_unique<PhraseCursor>(std::move(rarest_first), std::move(their_offsets),
                                          phrase.words.size());
}

std::unique_ptr<Cursor> make_near(const Near& near, std::unique_ptr<Cursor> left,
                                  std::unique_ptr<Cursor> right, const Check& check) {
    Cursors required;
    std::unique_ptr<Cursor> excluded;
    required.push_back(std::move(left));
    (near.negated ? excluded : required.emplace_back()) = std::move(right);
    return std::make_unique<NearCursor>(near, std::move(required), std::move(excluded), check);
}

uint64_t reach_of(const Query& query) {
    if (const auto* phrase = std::get_if<Phrase>(&query.node))
        return std::max<size_t>(phrase->words.size(), 1) - 1;
    if (const auto* near = std::get_if<Near>(&query.node))
        return reach_of(near->operands[0]) + near->distance + reach_of(near->operands[1]);
    uint64_t reach = 0;
    for (const Query& operand : operands_of(query)) reach = std::max(reach, reach_of(operand));
    return reach;
}

}  // namespace windrow::search
