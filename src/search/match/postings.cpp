#include "search/match/postings.h"

#include <algorithm>
#include <mutex>
#include <tuple>

#include "index/postings/segment_postings.h"
#include "search/match/prefetch.h"
#include "search/match/tasks.h"
#include "search/match/vocabulary.h"

namespace windrow::search {
namespace {

/// Opening a segment's files and finding a term there, each in units of reading one posting.
constexpr uint64_t work_of_opening = 200'000;
constexpr uint64_t work_of_finding = 500;

/// Opens what every search needs of each segment.
const index::Index& with_segments_open(const index::Index& index, const MatchOptions& options) {
    const std::vector<index::Segment>& segments = index.segments();
    const uint64_t closed =
        segments.size() - std::ranges::count_if(segments, &index::Segment::has_been_searched);
    if (closed == 0) return index;
    prefetch_segments(index);
    run_tasks(segments.size(), options.threads_for(closed * work_of_opening), options.check,
              [&](size_t number, const Check&) {
                  segments[number].part_rows();
                  segments[number].postings();
              });
    return index;
}

uint64_t count_among(index::PostingList list, const index::RowSet& rows) {
    uint64_t count = 0;
    for (uint32_t row = rows.next(0); row != index::RowSet::none && list.skip_to(row) != index::end_of_list;
         row = rows.next(list.row() + 1))
        count += rows.contains(list.row()) ? 1 : 0;
    return count;
}

/// A term's occurrences in one row of a split item.
struct InPart {
    size_t term;
    RowRef row;
    uint32_t count;
};

}  // namespace

Postings::Postings(const index::Index& index, MatchOptions options)
    : index_(with_segments_open(index, options)), options_(std::move(options)), split_items_(index) {}

const std::vector<Postings::Term>& Postings::terms(const Word& word, const std::vector<Field>& fields) {
    std::pair key(word, fields);
    if (const auto known = terms_.find(key); known != terms_.end()) return known->second;
    std::vector<Term> found;
    for (const Field field : fields) {
        if (!index_.has_terms_in(field)) continue;
        for (const std::string& term : word.match == Word::Match::stem
                                           ? stems_.of(word, field)
                                           : expand_word(index_, word, field, options_.check))
            found.push_back({term});
    }
    prefetch_lists(index_, found, options_.scores);
    add_statistics(found);
    std::erase_if(found, [](const Term& term) { return term.frequency == 0; });
    // Within a phrase, a rare form of a common stem must not count as a rare word.
    if (word.match == Word::Match::stem && !found.empty()) {
        const Bm25 commonest = std::ranges::max_element(found, {}, &Term::frequency)->bm25;
        for (Term& term : found) term.bm25 = commonest;
    }
    return terms_.emplace(std::move(key), std::move(found)).first->second;
}

void Postings::add_statistics(std::vector<Term>& terms) const {
    constexpr size_t most_kept_lists = 256;
    const bool keeps_lists = terms.size() * index_.segment_count() <= most_kept_lists;
    for (Term& term : terms) term.lists.resize(keeps_lists ? index_.segment_count() : 0);
    std::mutex mutex;
    std::vector<InPart> in_parts;
    const auto add_segment = [&](size_t number, const Check& check) {
        const index::Segment& segment = index_.segments()[number];
        const index::SegmentPostings& postings = segment.postings();
        const std::vector<uint32_t>& part_rows = segment.part_rows().all;
        for (size_t at = 0; at < terms.size(); ++at) {
            check();
            index::PostingList list = postings.postings_of(terms[at].text);
            const bool counts_removed = options_.scores && segment.record().removed_rows > 0;
            const uint64_t live = list.size() - (counts_removed ? count_among(list, segment.removed()) : 0);
            const std::scoped_lock lock(mutex);
            terms[at].frequency += live;
            if (keeps_lists) terms[at].lists[number] = list;
            for (auto row = part_rows.begin();
                 row != part_rows.end() && list.skip_to(*row) != index::end_of_list;) {
                if (list.row() != *row) {
                    row = std::lower_bound(row, part_rows.end(), list.row());
                } else {
                    in_parts.push_back({at, {static_cast<uint32_t>(number), *row++}, list.count()});
                }
            }
        }
    };
    run_tasks(index_.segment_count(),
              options_.threads_for(index_.segment_count() * terms.size() * work_of_finding), options_.check,
              std::cref(add_segment));

    std::vector<std::tuple<size_t, uint32_t, uint32_t>> by_item;
    by_item.reserve(in_parts.size());
    for (const auto& [term, row, count] : in_parts)
        by_item.emplace_back(term, split_items_.number_of(row), count);
    std::ranges::sort(by_item);
    for (const auto& [at, item, count] : by_item) {
        Term& term = terms[at];
        if (term.in_split_items.empty() || term.in_split_items.back().first != item) {
            term.in_split_items.emplace_back(item, count);
        } else {
            term.in_split_items.back().second += count;
            --term.frequency;
        }
    }
    if (!options_.scores) return;
    const uint64_t items = index_.live_items();
    for (Term& term : terms) term.bm25 = Bm25(items, index_.live_words(), term.frequency);
}

}  // namespace windrow::search
