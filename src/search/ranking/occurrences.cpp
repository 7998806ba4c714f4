#include "search/ranking/occurrences.h"

#include "index/postings/segment_postings.h"
#include "search/match/extents.h"

namespace windrow::search {

Hits count_occurrences(Postings& postings, const Word& word, const std::vector<Field>& fields) {
    const index::Index& index = postings.index();
    HitsUnion all;
    for (const Postings::Term& term : postings.terms(word, fields)) {
        postings.options().check();
        Hits whole;
        whole.reserve(term.frequency);
        for (uint32_t segment = 0; segment < index.segment_count(); ++segment) {
            const bool has_parts = !index.segments()[segment].part_rows().all.empty();
            for (index::PostingList list = index.segments()[segment].postings().postings_of(term.text);
                 list.row() != index::end_of_list; list.next()) {
                const RowRef row{segment, list.row()};
                if (!index.is_removed(row) && !(has_parts && index.is_in_parts(row)))
                    whole.push_back({row, list.count()});
            }
        }
        all.add(std::move(whole));
        Hits split;
        for (const auto& [number, count] : term.in_split_items)
            split.push_back({postings.split_items().item(number), static_cast<int64_t>(count)});
        if (!split.empty()) all.add(gather(std::move(split)));
    }
    return all.take();
}

Hits count_occurrences(Matcher& matcher, const Phrase& phrase) {
    if (phrase.words.size() == 1 && phrase.spans.empty())
        return count_occurrences(matcher.postings(), phrase.words.front(), phrase.fields);
    const Query query{phrase};
    Hits counts;
    for_each_first_matches(matcher.postings(), query, matcher.match(query),
                           [&](RowRef item, const Extents& places) {
                               counts.push_back({item, std::ssize(places)});
                           });
    return gather(std::move(counts));
}

Hits score_as_one_term(Postings& postings, const Phrase& phrase) {
    const index::Index& index = postings.index();
    Hits hits = count_occurrences(postings, phrase.words.front(), phrase.fields);
    const Bm25 bm25(index.live_items(), index.live_words(), hits.size());
    for (Hit& hit : hits) hit.score = bm25.score(static_cast<double>(hit.score), length_of(index, hit.item));
    return hits;
}

double length_of(const index::Index& index, RowRef item) {
    const index::TextPart* part = index.part_at(item);
    return static_cast<double>(part != nullptr ? part->item_words : index.words(item));
}

}  // namespace windrow::search
