#include "query/vocabulary.h"

#include <fmt/core.h>
#include <xapian.h>

#include <algorithm>
#include <functional>
#include <set>

#include "base/error.h"
#include "base/quantity.h"
#include "base/utf8.h"
#include "model/field_table.h"
#include "text/terms.h"

namespace windrow {
namespace {

constexpr size_t most_terms = 1'000'000;

std::string whole_term(const Segment& segment, const std::string& term) {
    if (term.find('#') == std::string::npos) return term;
    EntryCursor cursor(segment, KeyRange::exactly(make_key(Space::long_term, term)));
    return cursor.next() ? std::string(cursor.posting().payload) : term;
}

/// The field's terms whose words begin with `start` and pass the test.
std::vector<std::string> scan(const Index& index, Field field, std::string_view start,
                              const std::function<bool(std::string_view)>& test) {
    const std::string_view prefix = info(field).prefix;
    KeyRange range = KeyRange::starting_with(unshortened_start(std::string(prefix) += start));
    range.end = std::min(range.end, make_key(Space::document_data));

    std::set<std::string> terms;
    for (const Segment& segment : index.segments()) {
        for (EntryCursor cursor(segment, range); cursor.next();) {
            const std::string& term = cursor.key();
            const char first = term[prefix.size()];
            const bool has_longer_prefix = first >= 'A' && first <= 'Z';
            if (!has_longer_prefix &&
                test(std::string_view(whole_term(segment, term)).substr(prefix.size()))) {
                terms.insert(term);
            }
            if (terms.size() > most_terms) {
                throw UsageError(fmt::format("a wildcard fits more than {}; give it more letters",
                                             format_count(most_terms, "word")));
            }
        }
    }
    return {terms.begin(), terms.end()};
}

}  // namespace

bool fits_wildcard(std::string_view word, std::string_view pattern) {
    size_t at = 0;
    size_t next = 0;
    // On a mismatch, only the last star need take one more character.
    size_t after_star = std::string_view::npos;
    size_t star_end = 0;
    while (at < word.size()) {
        const char wanted = next < pattern.size() ? pattern[next] : '\0';
        if (wanted == '*') {
            after_star = ++next;
            star_end = at;
        } else if (wanted == '?') {
            next_character(word, at);
            ++next;
        } else if (wanted == word[at]) {
            ++at;
            ++next;
        } else if (after_star != std::string_view::npos) {
            next_character(word, star_end);
            at = star_end;
            next = after_star;
        } else {
            return false;
        }
    }
    return pattern.find_first_not_of('*', next) == std::string_view::npos;
}

std::vector<std::string> expand_word(const Index& index, const Word& word, Field field) {
    const std::string_view text = word.text;
    if (word.match == Word::Match::exact) return {shorten_term(std::string(info(field).prefix) += text)};
    if (word.match == Word::Match::wildcard) {
        return scan(index, field, text.substr(0, text.find_first_of("*?")),
                    [&](std::string_view candidate) { return fits_wildcard(candidate, text); });
    }
    // Stemming rewrites the end of a word, but never its first letter: "dying" becomes "die".
    const Xapian::Stem stemmer("english");
    const std::string stem = stemmer(word.text);
    return scan(index, field, text.substr(0, 1),
                [&](std::string_view candidate) { return stemmer(std::string(candidate)) == stem; });
}

}  // namespace windrow
