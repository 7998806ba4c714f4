#include "search/match/postings.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "model/field_table.h"
#include "search/match/vocabulary.h"

namespace windrow::search {
namespace {

/// Up to here, merging each term's positions into the rest is faster than sorting them all.
constexpr size_t few_terms = 10;

/// Xapian's BM25Weight with its default parameters.
class Bm25 {
  public:
    Bm25(const index::Index& index, uint64_t frequency) {
        const auto items = static_cast<double>(index.live_items());
        const auto holders = static_cast<double>(frequency);
        const double odds = (items - holders + 0.5) / (holders + 0.5);
        ceiling_ = 2 * std::log(odds < 2 ? odds / 2 + 1 : odds) * score_scale;
        mean_length_ = static_cast<double>(index.live_words()) / items;
    }

    int64_t score(uint64_t occurrences, uint64_t length) const {
        if (occurrences == 0) return 0;
        const auto count = static_cast<double>(occurrences);
        const double relative_length = std::max(static_cast<double>(length) / mean_length_, 0.5);
        return static_cast<int64_t>(ceiling_ * count / (count + (1 + relative_length) / 2));
    }

  private:
    double ceiling_;
    double mean_length_;
};

/// A list that is opened anew for each segment.
template <class List>
class InSegment {
  public:
    template <class Open>
    List& get(uint32_t segment, Open open) {
        if (!list_ || segment != segment_) list_.emplace(open());
        segment_ = segment;
        return *list_;
    }

  private:
    std::optional<List> list_;
    uint32_t segment_ = 0;
};

}  // namespace

Postings::Postings(const index::Index& index, MatchOptions options)
    : index_(index), options_(std::move(options)), sources_(index.segment_count()) {
    for (const index::TextPart& part : index.parts()) part_rows_.push_back(part.row);
}

const index::SegmentPostings& Postings::source(uint32_t segment) const {
    if (!sources_[segment]) sources_[segment] = index_.open_postings(segment);
    return *sources_[segment];
}

/// Calls `take(row, count)` for each of the sorted `rows` that has the term, or if null for all live ones.
template <class Take>
void Postings::for_each_posting(const std::string& term, const std::vector<RowRef>* rows, Take take) const {
    constexpr uint32_t end = index::end_of_list;
    if (rows == nullptr) {
        for (uint32_t segment = 0; segment < sources_.size(); ++segment) {
            const index::RowSet& removed = index_.removed_in(segment);
            for (index::PostingCursor auto list = source(segment).postings_of(term); list.docid() != end;
                 list.next()) {
                if (!removed.contains(list.docid() - 1))
                    take(RowRef{segment, list.docid() - 1}, list.count());
            }
        }
        return;
    }
    for (auto wanted = rows->begin(); wanted != rows->end();) {
        const uint32_t segment = wanted->segment;
        const auto segment_end = std::lower_bound(wanted, rows->end(), RowRef{segment + 1, 0});
        index::PostingCursor auto list = source(segment).postings_of(term);
        while (wanted != segment_end && list.skip_to(wanted->row + 1) != end) {
            const RowRef row{segment, list.docid() - 1};
            if (row == *wanted) {
                take(*wanted++, list.count());
            } else if (++wanted != segment_end && *wanted < row) {
                wanted = std::lower_bound(wanted, segment_end, row);
            }
        }
        wanted = segment_end;
    }
}

const std::vector<Postings::Term>& Postings::terms(const Word& word, const std::vector<Field>& fields) {
    if (const auto known = terms_.find({word, fields}); known != terms_.end()) return known->second;
    std::vector<Term> found;
    for (const Field field : fields) {
        if (!is_used(field)) continue;
        for (std::string& term : expand_word(index_, word, field, options_.check)) {
            options_.check();
            if (const uint64_t frequency = live_frequency(term))
                found.push_back({std::move(term), frequency});
        }
    }
    return terms_[{word, fields}] = std::move(found);
}

uint64_t Postings::frequency(const Word& word, const std::vector<Field>& fields) {
    uint64_t sum = 0;
    for (const Term& term : terms(word, fields)) sum += term.frequency;
    return sum;
}

bool Postings::is_used(Field field) {
    const auto [entry, is_new] = used_fields_.try_emplace(field);
    if (!is_new) return entry->second;
    for (uint32_t segment = 0; segment < sources_.size() && !entry->second; ++segment)
        entry->second = source(segment).has_term_starting(index_.schema().info(field).prefix);
    return entry->second;
}

uint64_t Postings::live_frequency(const std::string& term) const {
    uint64_t frequency = 0;
    for (uint32_t segment = 0; segment < sources_.size(); ++segment) {
        index::PostingCursor auto list = source(segment).postings_of(term);
        frequency += list.size();
        const index::RowSet& removed = index_.removed_in(segment);
        for (uint32_t row = options_.scores ? removed.next(0) : index::RowSet::none;
             row != index::RowSet::none && list.skip_to(row + 1) != index::end_of_list;
             row = removed.next(list.docid())) {
            if (removed.contains(list.docid() - 1)) --frequency;
        }
    }
    if (frequency == 0 || !options_.scores) return frequency;
    std::set<RowRef> items_in_parts;
    for_each_posting(term, &part_rows_, [&](RowRef row, uint32_t) {
        if (!items_in_parts.insert(index_.item_at(row)).second) --frequency;
    });
    return frequency;
}

std::vector<RowRef> Postings::rows_of(std::span<const Hit> items) const {
    std::vector<RowRef> rows;
    rows.reserve(items.size());
    for (const Hit& hit : items) {
        if (part_at(hit.item) == nullptr) {
            rows.push_back(hit.item);
        } else {
            std::ranges::copy(index_.rows_of(hit.item), std::back_inserter(rows));
        }
    }
    if (rows.size() > items.size()) std::ranges::sort(rows);
    return rows;
}

Hits Postings::hits(const std::vector<Term>& terms, const Hits* within) const {
    const std::vector<RowRef> rows = within == nullptr ? std::vector<RowRef>() : rows_of(*within);
    HitsUnion all;
    for (const Term& term : terms) {
        options_.check();
        Hits hits;
        hits.reserve(std::min(term.frequency, within == nullptr ? SIZE_MAX : rows.size()));
        const Bm25 bm25(index_, term.frequency);
        std::map<RowRef, uint64_t> counts_in_parts;
        InSegment<index::SegmentPostings::Postings> all_lengths;
        for_each_posting(term.text, within == nullptr ? nullptr : &rows, [&](RowRef row, uint32_t count) {
            if (!options_.scores) count = 0;
            if (const index::TextPart* part = part_at(row)) {
                counts_in_parts[part->item] += count;
            } else if (count == 0) {
                hits.push_back({row});
            } else {
                index::PostingCursor auto& lengths =
                    all_lengths.get(row.segment, [&] { return source(row.segment).lengths(); });
                lengths.skip_to(row.row + 1);
                hits.push_back({row, bm25.score(count, lengths.count())});
            }
        });
        all.add(std::move(hits));
        Hits in_parts;
        for (const auto& [item, count] : counts_in_parts)
            in_parts.push_back({item, bm25.score(count, index_.part_at(item)->item_words)});
        all.add(std::move(in_parts));
    }
    return all.take();
}

std::optional<Extents> Postings::extents(const std::vector<Term>& terms, const std::vector<RowRef>& rows,
                                         size_t most) const {
    Extents extents;
    size_t count = 0;
    for (const Term& term : terms) {
        options_.check();
        const auto earlier = static_cast<ptrdiff_t>(extents.size());
        InSegment<index::SegmentPostings::Positions> all_positions;
        for_each_posting(term.text, &rows, [&](RowRef row, uint32_t occurrences) {
            if ((count += occurrences) > most) return;
            const index::TextPart* part = part_at(row);
            const RowRef item = part == nullptr ? row : part->item;
            const uint64_t base = part == nullptr ? 0 : part->position_base;
            index::PositionCursor auto& positions =
                all_positions.get(row.segment, [&] { return source(row.segment).positions_of(term.text); });
            for (uint32_t position = positions.open(row.row + 1);
                 position != index::end_of_list && occurrences-- > 0; position = positions.next())
                extents.push_back({item, base + position, base + position});
        });
        if (count > most) return std::nullopt;
        if (terms.size() > few_terms) continue;
        if (!part_rows_.empty()) std::stable_sort(extents.begin() + earlier, extents.end());
        std::ranges::inplace_merge(extents, extents.begin() + earlier);
    }
    if (terms.size() > few_terms) std::ranges::stable_sort(extents);
    return extents;
}

Hits Postings::hits(const Range& range) const {
    Hits hits;
    for (uint32_t segment = 0; segment < index_.segment_count(); ++segment) {
        options_.check();
        for (const RowRef row : index_.rows_with_value(segment, range.field, range.low, range.high))
            hits.push_back({index_.item_at(row)});
    }
    return gather(std::move(hits));
}

}  // namespace windrow::search
