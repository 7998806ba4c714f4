#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "search/syntax/query.h"

namespace windrow::search {

constexpr std::string_view no_stemmer = "none";
/// Its words have no endings, but a space between their syllables.
constexpr std::string_view vietnamese = "vietnamese";

/// The stemmer's name for a language such as "German" or "de", or "none". Throws UsageError.
std::string find_stemmer(std::string_view language);

/// The language whose stop words are commonest among these folded words, or else that of their script.
std::string guess_stemmer(std::span<const std::string> words);

/// A word that stands for all forms with its stem. With no language, the word's script chooses one.
Word as_stem(const std::string& folded, const std::string& language);

/// Xapian's, except for Vietnamese, and for Greek, whose words are cut after five letters.
std::function<std::string(const std::string&)> make_stemmer(const std::string& language);

std::string stem_of(const Word& word);

/// The start that all forms of a stem are sure to share. It is empty if the language strips prefixes.
std::string_view shared_start(std::string_view stem, std::string_view language);

/// Whether a folded word is one of a language's articles, pronouns, prepositions and the like.
bool is_function_word(std::string_view word, std::string_view language);

}  // namespace windrow::search
