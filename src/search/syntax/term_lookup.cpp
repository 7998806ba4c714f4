#include "search/syntax/term_lookup.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/words/terms.h"

namespace windrow::search {
namespace {

bool is_left_out(const Word& word) {
    const bool is_one_word = word.match == Word::Match::exact || word.match == Word::Match::stem;
    return word.match == Word::Match::any || (is_one_word && analysis::is_stop_word(word.text));
}

bool has_only_stop_words(const Query& query) {
    const auto* phrase = std::get_if<Phrase>(&query.node);
    return phrase != nullptr && has_positions(query) && std::ranges::all_of(phrase->words, is_left_out);
}

void require_positions(const Query& query) {
    if (current_schema().positions) return;
    throw UsageError(fmt::format(
        "this index has no positions, so it cannot answer `{}`: join the words with AND, or reindex it with "
        "index.positions = true",
        explain(query)));
}

void fit_phrase(std::vector<Word>& words) {
    while (is_left_out(words.back())) words.pop_back();
    words.erase(words.begin(), std::ranges::find_if_not(words, is_left_out));
    std::ranges::replace_if(words, is_left_out, Word{"*", Word::Match::any});
}

void fit(Query& query) {
    if (has_only_stop_words(query))
        throw UsageError(
            fmt::format("`{}` cannot be searched for: this index leaves out its stop words", explain(query)));
    if (auto* phrase = std::get_if<Phrase>(&query.node); phrase != nullptr && has_positions(query)) {
        if (phrase->words.size() > 1) require_positions(query);
        fit_phrase(phrase->words);
    }
    if (std::holds_alternative<Near>(query.node)) require_positions(query);
    if (auto* all = std::get_if<AllOf>(&query.node)) {
        const auto asks_for_something = [](const Query& operand) {
            return !has_only_stop_words(operand) && !std::holds_alternative<Not>(operand.node);
        };
        if (std::ranges::any_of(all->operands, asks_for_something))
            std::erase_if(all->operands, has_only_stop_words);
    }
    std::visit(
        [](auto& node) {
            if constexpr (requires { node.operands; }) std::ranges::for_each(node.operands, fit);
        },
        query.node);
}

}  // namespace

Query fit_to_index(Query query) {
    fit(query);
    return query;
}

}  // namespace windrow::search
