#include "search/ranking/stemming.h"

#include <fmt/core.h>
#include <unicode/uscript.h>
#include <xapian.h>

#include <algorithm>
#include <map>

#include "base/ascii.h"
#include "base/utf8.h"
#include "search/ranking/function_words.h"

namespace windrow::search {
namespace {

constexpr std::string_view english = "english";
constexpr std::string_view greek = "greek";

std::string_view language_of_script(std::string_view word) {
    size_t at = 0;
    UErrorCode error = U_ZERO_ERROR;
    switch (uscript_getScript(next_character(word, at), &error)) {
        case USCRIPT_ARABIC: return "arabic";
        case USCRIPT_ARMENIAN: return "armenian";
        case USCRIPT_CYRILLIC: return "russian";
        case USCRIPT_DEVANAGARI: return "nepali";
        case USCRIPT_GREEK: return greek;
        case USCRIPT_TAMIL: return "tamil";
        default: return english;
    }
}

}  // namespace

std::string find_stemmer(std::string_view language) {
    const std::string name = to_lower(trim(language));
    if (name == no_stemmer) return name;
    if (name == greek || name == "el") return std::string(greek);
    if (name == vietnamese || name == "vi") return std::string(vietnamese);
    try {
        // Such as "Xapian::Stem(german)".
        const std::string description = Xapian::Stem(name).get_description();
        const size_t start = description.find('(') + 1;
        if (!name.empty()) return description.substr(start, description.size() - start - 1);
    } catch (const Xapian::InvalidArgumentError&) {
        // It is refused below.
    }
    throw UsageError(fmt::format("there is no stemmer for `{}`; there are: {} {} {} {}", language, no_stemmer,
                                 Xapian::Stem::get_available_languages(), greek, vietnamese));
}

std::string guess_stemmer(std::span<const std::string> words) {
    // In any prose, more of the words than this are function words.
    constexpr size_t words_for_each_function_word = 10;
    std::map<std::string_view, size_t> by_script;
    for (const std::string& word : words) ++by_script[language_of_script(word)];
    std::string_view best = english;
    for (const auto& [language, count] : by_script) {
        if (2 * count > words.size()) best = language;
    }
    const auto count_in = [&](std::string_view language) {
        return static_cast<size_t>(std::ranges::count_if(
            words, [&](const std::string& word) { return is_function_word(word, language); }));
    };
    size_t most = std::max(count_in(best), words.size() / words_for_each_function_word);
    for (const auto& [language, list] : function_words()) {
        if (const size_t count = count_in(language); count > most) {
            most = count;
            best = language;
        }
    }
    return std::string(best);
}

Word as_stem(const std::string& folded, const std::string& language) {
    if (language == no_stemmer) return {folded};
    return {.text = folded,
            .match = Word::Match::stem,
            .language = language.empty() ? std::string(language_of_script(folded)) : language};
}

std::function<std::string(const std::string&)> make_stemmer(const std::string& language) {
    if (language != greek) return Xapian::Stem(language == vietnamese ? "" : language);
    return [](const std::string& word) {
        constexpr int letters_kept = 5;
        size_t end = 0;
        for (int letter = 0; letter < letters_kept && end < word.size(); ++letter) next_character(word, end);
        return language_of_script(word) == greek ? word.substr(0, end) : word;
    };
}

std::string stem_of(const Word& word) {
    return word.match == Word::Match::stem ? make_stemmer(word.language)(word.text) : word.text;
}

std::string_view shared_start(std::string_view stem, std::string_view language) {
    if (language == greek || language == vietnamese) return stem;
    // English rewrites at most the last two letters that it keeps: "dying" becomes "die".
    if (language == english)
        return stem.substr(0, character_start(stem, std::max<size_t>(stem.size(), 3) - 2));
    if (stem.empty() || is_one_of_ignoring_case(
                            language, {"arabic", "dutch", "indonesian", "irish", "kraaij_pohlmann", "tamil"}))
        return {};
    size_t end = 0;
    next_character(stem, end);
    return stem.substr(0, end);
}

bool is_function_word(std::string_view word, std::string_view language) {
    const auto list = function_words().find(language);
    return list != function_words().end() &&
           std::binary_search(list->second.begin(), list->second.end(), word);
}

}  // namespace windrow::search
