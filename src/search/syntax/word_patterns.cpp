#include "search/syntax/word_patterns.h"

#include <algorithm>

#include "analysis/words/words.h"
#include "search/match/vocabulary.h"

namespace windrow::search {

std::vector<std::string> split_pattern(std::string_view value) {
    const auto is_wildcard = [](char c) { return c == '*' || c == '?'; };
    std::vector<std::string> words;
    size_t last_end = std::string_view::npos;
    for (size_t at = 0; at < value.size();) {
        if (is_wildcard(value[at])) {
            (last_end == at ? words.back() : words.emplace_back()) += value[at];
            last_end = ++at;
            continue;
        }
        const std::string_view piece = value.substr(at, value.find_first_of("*?", at) - at);
        for (analysis::WordScanner scanner(piece, analysis::Folding::newest); scanner.next();) {
            (last_end == at && scanner.begin() == 0 ? words.back() : words.emplace_back()) += scanner.word();
            last_end = at + scanner.end();
        }
        at += piece.size();
    }
    return words;
}

bool has_phrase(std::string_view text, const std::vector<std::string>& pattern) {
    const std::vector<std::string> words = analysis::split_words(text);
    return !pattern.empty() && std::search(words.begin(), words.end(), pattern.begin(), pattern.end(),
                                           fits_wildcard) != words.end();
}

}  // namespace windrow::search
