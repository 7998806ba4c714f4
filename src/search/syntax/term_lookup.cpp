#include "search/syntax/term_lookup.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/words/terms.h"

namespace windrow::search {
namespace {

bool is_left_out(const Word& word, const Schema& schema) {
    const bool is_one_word = word.match == Word::Match::exact || word.match == Word::Match::stem;
    return word.match == Word::Match::any || (is_one_word && analysis::is_stop_word(word.text, schema));
}

bool has_only_stop_words(const Query& query, const Schema& schema) {
    const auto* phrase = std::get_if<Phrase>(&query.node);
    return phrase != nullptr && has_positions(query) && !phrase->words.empty() &&
           std::ranges::all_of(phrase->words, [&](const Word& word) { return is_left_out(word, schema); });
}

void require_positions(const Query& query, const Schema& schema) {
    if (schema.positions) return;
    throw UsageError(fmt::format(
        "this index has no positions, so it cannot answer `{}`: join the words with AND, or reindex it with "
        "index.positions = true",
        explain(query, schema)));
}

void fit_phrase(std::vector<Word>& words, const Schema& schema) {
    const auto is_gap = [&](const Word& word) { return is_left_out(word, schema); };
    while (is_gap(words.back())) words.pop_back();
    words.erase(words.begin(), std::ranges::find_if_not(words, is_gap));
    std::ranges::replace_if(words, is_gap, Word{"*", Word::Match::any});
}

void fit(Query& query, const Schema& schema) {
    if (has_only_stop_words(query, schema))
        throw UsageError(fmt::format("`{}` cannot be searched for: this index leaves out its stop words",
                                     explain(query, schema)));
    if (auto* phrase = std::get_if<Phrase>(&query.node); phrase != nullptr && has_positions(query)) {
        if (phrase->words.size() > 1 || !phrase->spans.empty()) require_positions(query, schema);
        if (!phrase->words.empty()) fit_phrase(phrase->words, schema);
    }
    if (std::holds_alternative<Near>(query.node)) require_positions(query, schema);
    if (auto* all = std::get_if<AllOf>(&query.node)) {
        const auto asks_for_something = [&](const Query& operand) {
            return !has_only_stop_words(operand, schema) && !std::holds_alternative<Not>(operand.node);
        };
        if (std::ranges::any_of(all->operands, asks_for_something))
            std::erase_if(all->operands,
                          [&](const Query& operand) { return has_only_stop_words(operand, schema); });
    }
    std::visit(
        [&](auto& node) {
            if constexpr (requires { node.operands; }) {
                for (Query& operand : node.operands) fit(operand, schema);
            }
        },
        query.node);
}

}  // namespace

Query fit_to_index(Query query, const Schema& schema) {
    fit(query, schema);
    return query;
}

}  // namespace windrow::search
