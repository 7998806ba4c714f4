#include "search/match/plain_match.h"

#include <algorithm>

namespace windrow::search {
namespace {

constexpr uint64_t none = index::end_of_list;

/// A word of a phrase, in one field.
struct Placed {
    const Postings::Term* term;
    uint64_t offset;
};

/// The rarest first. Empty if the field lacks any of them.
std::vector<Placed> place_words(Postings& postings, const Phrase& phrase, Field field) {
    std::vector<Placed> words;
    if (std::ranges::count(phrase.fields, field) == 0) return {};
    for (size_t offset = 0; offset < phrase.words.size(); ++offset) {
        if (phrase.words[offset].match == Word::Match::any) continue;
        const std::vector<Postings::Term>& terms = postings.terms(phrase.words[offset], {field});
        if (terms.empty()) return {};
        words.push_back({terms.data(), offset});
    }
    std::ranges::sort(words, {}, [](const Placed& word) { return word.term->frequency; });
    return words;
}

/// Steps through the places at which a phrase starts in one document after another.
class PhraseStarts {
  public:
    PhraseStarts(const index::SegmentPostings& source, const std::vector<Placed>& words) : words_(words) {
        lists_.reserve(words.size());
        for (const Placed& word : words) {
            lists_.push_back(source.positions_of(word.term->text));
            size_ = std::max(size_, word.offset + 1);
        }
    }

    uint64_t size() const { return size_; }

    uint64_t first(uint32_t docid) {
        docid_ = docid;
        opened_ = 0;
        return from(1);
    }

    /// The first from `start` on, or none.
    uint64_t from(uint64_t start) {
        for (size_t at = 0; at < words_.size();) {
            index::PositionCursor auto& list = lists_[at];
            if (at == opened_) lists_[opened_++].open(docid_);
            const uint64_t wanted = start + words_[at].offset;
            uint64_t position = list.position();
            while (position < wanted && position != none) position = list.next();
            if (position == none) return none;
            start = position - words_[at].offset;
            at = position == wanted || at == 0 ? at + 1 : 0;
        }
        return start;
    }

  private:
    const std::vector<Placed>& words_;
    std::vector<index::SegmentPostings::Positions> lists_;
    uint64_t size_ = 0;
    uint32_t docid_ = 0;
    size_t opened_ = 0;
};

bool precedes(PhraseStarts& earlier, PhraseStarts& later, uint32_t docid, uint64_t distance) {
    const uint64_t span = earlier.size() - 1 + distance;
    if (later.first(docid) == none) return false;
    for (uint64_t a = earlier.first(docid), b = 0; a != none; a = earlier.from(b - span)) {
        if ((b = later.from(a + earlier.size())) == none) return false;
        if (b <= a + span) return true;
    }
    return false;
}

bool is_near(PhraseStarts& left, PhraseStarts& right, uint32_t docid, uint64_t distance) {
    for (uint64_t a = left.first(docid), b = right.first(docid); a != none && b != none;) {
        // Where they overlap, either may pair with the other's next.
        if (a < b + right.size() && b < a + left.size())
            return precedes(left, right, docid, distance) || precedes(right, left, docid, distance);
        PhraseStarts& earlier = a < b ? left : right;
        const uint64_t span = earlier.size() - 1 + distance;
        if (std::max(a, b) <= std::min(a, b) + span) return true;
        (a < b ? a : b) = earlier.from(std::max(a, b) - span);
    }
    return false;
}

/// No match runs from one field into another.
void match_in_field(Postings& postings, const Query& query, Field field, const Hits& items,
                    std::vector<bool>& matched) {
    const auto* near = std::get_if<Near>(&query.node);
    const std::vector<Placed> left =
        place_words(postings, std::get<Phrase>((near == nullptr ? query : near->operands[0]).node), field);
    const std::vector<Placed> right =
        near == nullptr ? left : place_words(postings, std::get<Phrase>(near->operands[1].node), field);
    if (left.empty() || right.empty()) return;

    for (size_t at = 0; at < items.size();) {
        const uint32_t segment = items[at].item.segment;
        const index::SegmentPostings& source = postings.source(segment);
        index::PostingCursor auto holders = source.postings_of(left[0].term->text);
        PhraseStarts a(source, left);
        PhraseStarts b(source, right);
        for (; at < items.size() && items[at].item.segment == segment; ++at) {
            if (at % 256 == 0) postings.options().check();
            const uint32_t docid = items[at].item.row + 1;
            if (matched[at] || holders.skip_to(docid) != docid) continue;
            matched[at] = near == nullptr
                              ? a.first(docid) != none
                              : (near->in_order ? precedes : is_near)(a, b, docid, near->distance);
        }
    }
}

bool is_plain_phrase(const Query& query) {
    const auto* phrase = std::get_if<Phrase>(&query.node);
    return phrase != nullptr && std::ranges::all_of(phrase->words, [](const Word& word) {
               return word.match == Word::Match::exact || word.match == Word::Match::any;
           });
}

}  // namespace

bool is_plain(const Query& query) {
    const auto* near = std::get_if<Near>(&query.node);
    return near == nullptr ? is_plain_phrase(query)
                           : !near->negated && std::ranges::all_of(near->operands, is_plain_phrase);
}

Hits match_plainly(Postings& postings, const Query& query, const Hits& items) {
    const Query& first = operands_of(query).empty() ? query : operands_of(query)[0];
    std::vector<bool> matched(items.size());
    for (const Field field : std::get<Phrase>(first.node).fields)
        match_in_field(postings, query, field, items, matched);
    Hits hits;
    for (size_t at = 0; at < items.size(); ++at) {
        if (matched[at]) hits.push_back({items[at].item});
    }
    return hits;
}

}  // namespace windrow::search
