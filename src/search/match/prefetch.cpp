#include "search/match/prefetch.h"

#include <algorithm>

#include "index/postings/segment_postings.h"
#include "search/match/vocabulary.h"

namespace windrow::search {
namespace {

/// Beyond these, the cache's own reading ahead does better.
constexpr size_t most_lists = 1024;
constexpr size_t most_rows = 4096;

void collect_plain_words(const Query& query, std::vector<std::pair<const Word*, const Phrase*>>& words) {
    if (const auto* phrase = std::get_if<Phrase>(&query.node)) {
        for (const Word& word : phrase->words) {
            if (word.match == Word::Match::exact) words.emplace_back(&word, phrase);
        }
    }
    for (const Query& operand : operands_of(query)) collect_plain_words(operand, words);
}

void prefetch_lengths(const index::Index& index, uint32_t segment, index::PostingList list) {
    std::vector<uint32_t> rows;
    for (; list.row() != index::end_of_list && rows.size() < most_rows; list.next())
        rows.push_back(list.row());
    index.storage().prefetch(rows.size(), [&](size_t at) {
        const auto [catalog, number] = index.catalog({segment, rows[at]});
        catalog.prefetch_words(number);
    });
}

}  // namespace

void prefetch_segments(const index::Index& index) {
    // With more runs than this, a rare word is in few of them.
    constexpr size_t most_runs = 8;
    const index::Folder& folder = index.storage();
    const auto each_segment = [&](const auto& read) {
        folder.prefetch(index.segment_count(), [&](size_t number) { read(index.segments()[number]); });
    };
    const auto read_parts = [&] { each_segment([](const index::Segment& segment) { segment.part_rows(); }); };
    const auto read_fields = [&] {
        const std::vector<Field> fields = index.schema().all_fields();
        folder.prefetch(fields.size(), [&](size_t at) {
            if (index.schema().info(fields[at]).has(FieldInfo::bare)) index.has_terms_in(fields[at]);
        });
    };
    const auto open_catalogs = [&] {
        std::vector<RowRef> first_rows;
        for (uint32_t segment = 0; segment < index.segment_count(); ++segment) {
            uint32_t row = 0;
            for (const index::RunRecord& run : index.segments()[segment].record().runs) {
                if (run.rows > 0) first_rows.push_back({segment, row});
                row += static_cast<uint32_t>(run.rows);
            }
        }
        if (first_rows.size() > most_runs) return;
        folder.prefetch(first_rows.size(), [&](size_t at) { index.catalog(first_rows[at]); });
    };
    folder.prefetch_each(read_parts, read_fields, open_catalogs);
}

const index::Index& prefetch_start(const index::Index& index, const Request& request, bool with_scores) {
    const index::Folder& folder = index.storage();
    if (folder.remote() == nullptr || !request.query) return index;
    const Query query = parse_query(*request.query, index.schema(), request.options);
    std::vector<std::pair<const Word*, const Phrase*>> words;
    collect_plain_words(query, words);
    const auto read_word = [&](size_t at) {
        const std::vector<Field>& fields = words[at].second->fields;
        folder.prefetch(fields.size(), [&](size_t number) {
            if (fields[number] != Field::body && !index.has_terms_in(fields[number])) return;
            const Postings::Term term{expand_word(index, *words[at].first, fields[number], [] {}).front()};
            prefetch_lists(index, {&term, 1}, with_scores);
        });
    };
    folder.prefetch_each([&] { prefetch_segments(index); },
                         [&] { folder.prefetch(std::min(words.size(), most_lists), read_word); });
    return index;
}

void prefetch_words(Postings& postings, const Query& query) {
    const index::Folder& folder = postings.index().storage();
    if (folder.remote() == nullptr) return;
    std::vector<std::pair<const Word*, const Phrase*>> words;
    collect_plain_words(query, words);
    if (words.size() < 2) return;
    folder.prefetch(std::min(words.size(), most_lists),
                    [&](size_t at) { postings.terms(*words[at].first, words[at].second->fields); });
}

void prefetch_lists(const index::Index& index, std::span<const Postings::Term> terms, bool with_scores) {
    // More are a wildcard's, whose rows would be too many.
    constexpr size_t most_scored_terms = 16;
    const size_t segments = index.segment_count();
    index.storage().prefetch(std::min(segments * terms.size(), most_lists), [&](size_t number) {
        const auto segment = static_cast<uint32_t>(number % segments);
        index::PostingList list =
            index.segments()[segment].postings().postings_of(terms[number / segments].text);
        if (with_scores && terms.size() <= most_scored_terms && list.count() > 0)
            prefetch_lengths(index, segment, std::move(list));
    });
}

void prefetch_ids(const index::Index& index, const Hits& hits) {
    index.storage().prefetch(std::min(hits.size(), most_rows), [&](size_t at) {
        const auto ties_with = [&](size_t other) {
            return other < hits.size() && hits[other].score == hits[at].score;
        };
        if (ties_with(at - 1) || ties_with(at + 1)) index.id(hits[at].item);
    });
}

}  // namespace windrow::search
