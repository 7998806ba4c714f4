#include "search/match/vocabulary.h"

#include <fmt/core.h>
#include <xapian.h>

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <set>

#include "analysis/words/terms.h"
#include "base/ascii.h"
#include "base/error.h"
#include "base/quantity.h"
#include "base/utf8.h"
#include "model/field_table.h"
#include "search/ranking/stemming.h"

namespace windrow::search {
namespace {

constexpr size_t most_terms = 1'000'000;

/// `buffer` holds it if it is not `term` itself.
std::string_view whole_term(const index::Index& index, uint32_t segment, const std::string& term,
                            std::string& buffer) {
    if (term.find('#') == std::string::npos) return term;
    index::EntryCursor cursor =
        index.entries(segment, KeyRange::exactly(analysis::make_key(analysis::Space::long_term, term)));
    return cursor.next() ? buffer = cursor.posting().payload : term;
}

/// The field's terms whose words begin with `start` and pass the test.
std::vector<std::string> scan(const index::Index& index, Field field, std::string_view start,
                              const Check& check, const std::function<bool(std::string_view)>& test) {
    const std::string_view prefix = index.schema().info(field).prefix;
    KeyRange range = KeyRange::starting_with(analysis::unshortened_start(std::string(prefix) += start));
    range.end = std::min(range.end, analysis::make_key(analysis::Space::address));

    index.prefetch_entries(range);
    std::set<std::string> terms;
    std::string buffer;
    uint16_t steps = 0;
    for (uint32_t segment = 0; segment < index.segment_count(); ++segment) {
        for (index::EntryCursor cursor = index.entries(segment, range); cursor.next();) {
            if (steps++ == 0) check();
            const std::string& term = cursor.key();
            const char first = term[prefix.size()];
            const bool has_longer_prefix = first >= 'A' && first <= 'Z';
            if (!has_longer_prefix && test(whole_term(index, segment, term, buffer).substr(prefix.size()))) {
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

void decode(std::string_view text, std::vector<int>& characters) {
    characters.clear();
    for (size_t at = 0; at < text.size();) characters.push_back(next_character(text, at));
}

/// Tells whether a word is within some edits of another. An edit adds, drops or changes a character, or swaps
/// two neighbours.
class Speller {
  public:
    Speller(std::string_view word, size_t edits) : edits_(edits) {
        decode(word, word_);
        rows_.fill(std::vector<size_t>(word_.size() + 1));
    }

    bool operator()(std::string_view candidate) {
        decode(candidate, other_);
        if (other_.size() > word_.size() + edits_ || word_.size() > other_.size() + edits_) return false;
        std::iota(rows_[0].begin(), rows_[0].end(), 0);
        for (size_t i = 1; i <= other_.size(); ++i) {
            std::vector<size_t>& row = rows_[i % 3];
            const std::vector<size_t>& above = rows_[(i - 1) % 3];
            row[0] = i;
            for (size_t j = 1; j <= word_.size(); ++j) {
                row[j] = std::min(
                    {above[j] + 1, row[j - 1] + 1, above[j - 1] + size_t{other_[i - 1] != word_[j - 1]}});
                if (i > 1 && j > 1 && other_[i - 1] == word_[j - 2] && other_[i - 2] == word_[j - 1])
                    row[j] = std::min(row[j], rows_[(i - 2) % 3][j - 2] + 1);
            }
            if (std::ranges::min(row) > edits_) return false;
        }
        return rows_[other_.size() % 3].back() <= edits_;
    }

  private:
    size_t edits_;
    std::vector<int> word_;
    std::vector<int> other_;
    std::array<std::vector<size_t>, 3> rows_;
};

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
        } else if (wanted == word[at] || (wanted == Word::any_digit && is_digit(word[at]))) {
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

const std::vector<std::string>& StemForms::of(const Word& word, Field field) {
    const auto stemmer = make_stemmer(word.language);
    const std::string stem = stemmer(word.text);
    const std::string_view start = shared_start(stem, word.language);
    const auto [table, is_new] = tables_.try_emplace({word.language, field, std::string(start)});
    if (is_new) {
        const std::string prefix(index_.schema().info(field).prefix);
        try {
            scan(index_, field, start, check_, [&](std::string_view form) {
                std::vector<std::string>& terms = table->second[stemmer(std::string(form))];
                const std::string term = analysis::shorten_term(prefix + std::string(form));
                if (std::ranges::count(terms, term) == 0) terms.push_back(term);
                return false;
            });
        } catch (...) {
            tables_.erase(table);
            throw;
        }
    }
    std::vector<std::string>& terms = table->second[stem];
    std::ranges::sort(terms);
    return terms;
}

std::vector<std::string> expand_word(const index::Index& index, const Word& word, Field field,
                                     const Check& check) {
    const std::string_view text = word.text;
    if (word.match == Word::Match::exact)
        return {analysis::shorten_term(std::string(index.schema().info(field).prefix) += text)};
    if (word.match == Word::Match::fuzzy) {
        const std::string_view start = text.substr(0, word.fixed_bytes);
        Speller is_near(text, word.edits);
        return scan(index, field, start, check, [&](std::string_view candidate) {
            return candidate.starts_with(start) && is_near(candidate);
        });
    }
    if (word.match == Word::Match::stem) return StemForms(index, check).of(word, field);
    return scan(index, field, text.substr(0, std::min(text.find_first_of("*?"), text.find(Word::any_digit))),
                check, [&](std::string_view candidate) { return fits_wildcard(candidate, text); });
}

}  // namespace windrow::search
