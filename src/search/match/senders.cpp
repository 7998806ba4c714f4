#include "search/match/senders.h"

#include <algorithm>
#include <set>

#include "analysis/words/terms.h"
#include "base/ascii.h"
#include "search/match/extents.h"
#include "search/syntax/clause.h"

namespace windrow::search {
namespace {

bool is_sender(const Span& span) {
    if (span.field != Field::header) return false;
    // Where an Outlook item's properties and transport headers name different senders, one has an X- name.
    const std::string name = to_lower(span.text.substr(0, span.text.find(':')));
    return name == "sender" || name == "x-sender" || name == "x-original-sender";
}

template <class Test>
bool has_sender(std::string_view document, Test test) {
    DocumentReader reader(document);
    for (Span span; reader.next(span);) {
        if (is_sender(span) && test(span.text)) return true;
    }
    return false;
}

bool move_to_headers(Query& query) {
    if (auto* phrase = std::get_if<Phrase>(&query.node)) {
        if (phrase->fields != correspondent_fields()) return false;
        phrase->fields = {Field::header};
        return true;
    }
    if (auto* near = std::get_if<Near>(&query.node))
        return std::ranges::all_of(near->operands, move_to_headers);
    // Under a proximity, each alternative has positions.
    return std::ranges::all_of(std::get<AnyOf>(query.node).operands, move_to_headers);
}

bool matches_sender(Postings& postings, const Query& query, RowRef row) {
    const std::string document = postings.index().document(row);
    if (!has_sender(document, [](std::string_view) { return true; })) return false;
    const index::TextPart* part = postings.index().part_at(row);
    std::set<uint64_t> positions;
    std::set<std::string> terms;
    analysis::for_each_word(document, postings.index().schema(),
                            [&](const analysis::WordScanner& word, const Span& span, uint32_t position) {
                                if (!is_sender(span) || word.begin() < span.text.find(':')) return;
                                positions.insert((part == nullptr ? 0 : part->position_base) + position);
                                terms.emplace(word.word());
                            });
    if (postings.index().schema().positions) {
        return std::ranges::any_of(find_matches_around(postings, query, row),
                                   [&](const Extent& match) { return positions.contains(match.first); });
    }
    // An index without positions is asked only for single words.
    const auto& phrase = std::get<Phrase>(query.node);
    return std::ranges::any_of(postings.terms(phrase.words[0], phrase.fields),
                               [&](const Postings::Term& term) { return terms.contains(term.text); });
}

}  // namespace

std::optional<Query> in_headers(const Query& query) {
    const auto* phrase = std::get_if<Phrase>(&query.node);
    if (phrase != nullptr ? phrase->fields != correspondent_fields()
                          : !std::holds_alternative<Near>(query.node))
        return std::nullopt;
    Query moved = query;
    return move_to_headers(moved) ? std::optional(std::move(moved)) : std::nullopt;
}

bool matches_in_sender(Postings& postings, const Query& query, RowRef item) {
    postings.options().check();
    return !postings.index().schema().text ||
           std::ranges::any_of(postings.index().rows_of(item),
                               [&](RowRef row) { return matches_sender(postings, query, row); });
}

bool is_in_sender(const index::Index& index, RowRef row, uint64_t offset) {
    if (!index.schema().text) return true;
    const std::string document = index.document(row);
    return has_sender(document, [&](std::string_view text) {
        const uint64_t start = text.data() - document.data();
        return start <= offset && offset < start + text.size();
    });
}

}  // namespace windrow::search
