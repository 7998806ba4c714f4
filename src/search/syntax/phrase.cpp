#include "search/syntax/phrase.h"

#include <algorithm>
#include <array>
#include <iterator>

#include "analysis/words/terms.h"
#include "base/ascii.h"
#include "search/ranking/stemming.h"

namespace windrow::search {
namespace {

constexpr size_t npos = std::string_view::npos;
using Words = std::vector<Word>;

/// Splits as the indexer does, except that each of `signs` is a wildcard within the word it touches.
Words read_words(std::string_view text, std::string_view signs, const Schema& schema) {
    Words words;
    bool word_is_open = false;
    while (!text.empty()) {
        const std::string_view literal = text.substr(0, text.find_first_of(signs));
        size_t last_end = word_is_open ? 0 : npos;
        for (analysis::WordScanner scanner(literal, analysis::folding_of(schema)); scanner.next();
             last_end = scanner.end(), word_is_open = false) {
            if (!word_is_open || scanner.begin() > 0) words.emplace_back();
            words.back().text += scanner.word();
        }
        text.remove_prefix(literal.size());
        if (text.empty()) break;

        if (last_end != literal.size()) words.emplace_back();
        words.back().text += text[0] == '=' ? Word::any_digit : text[0];
        words.back().match = Word::Match::wildcard;
        word_is_open = true;
        text.remove_prefix(1);
    }
    return words;
}

bool is_letter_or_beyond(char c) {
    return is_letter(c) || !is_ascii(c);
}

/// Whether the text is `head`, in any case, and then a number.
bool is_numbered(std::string_view text, std::string_view head) {
    return text.size() > head.size() && equal_ignoring_case(text.substr(0, head.size()), head) &&
           std::ranges::all_of(text.substr(head.size()), is_digit);
}

bool ends_with_number_after(std::string_view text, char sign) {
    const size_t at = text.rfind(sign);
    return at != npos && is_numbered(text.substr(at), {&sign, 1});
}

/// What is wrong with an unquoted word in either syntax, or null.
const char* find_foreign_operator(std::string_view word, const Schema& schema) {
    const auto counts = [&](std::string_view head) { return is_numbered(word, head); };
    if (word == "NEAR" || word == "ADJ" || word == "WITHIN" || (word.starts_with("ADJ") && counts("adj")) ||
        (word.starts_with("NEAR") && counts("near")) ||
        std::ranges::any_of(std::array{"/", "near/", "onear/", "adj/", "within/", "wi/", "n/", "p/", "w\\"},
                            counts)) {
        return "write `a w/5 b` for words near each other";
    }
    if (word.size() == 2 && (word[0] == '/' || word[0] == '+') &&
        (to_lower(word[1]) == 's' || to_lower(word[1]) == 'p'))
        return "sentences and paragraphs are not indexed; write `a w/25 b` for words near each other";
    if (word == "XOR" || equal_ignoring_case(word, "andany")) return "this operator is not supported";
    if (word.size() > 1 && (word[0] == '-' || word[0] == '!') && is_letter(word[1]))
        return "write NOT before a word to leave it out, or quote it to search for it";
    if (word.find('|') != npos || word.find("&&") != npos)
        return "write OR or AND, or quote this to search for it";
    if (ends_with_number_after(word, '^')) return "a weight follows a word or phrase, as in price^2";
    const size_t sign = word.find_first_of("<>=");
    if (sign != npos && is_query_field(word.substr(0, sign), schema))
        return "a field takes a colon, as in subject:budget or date:2001..";
    return nullptr;
}

/// These are operators to dtSearch even within quotes.
const char* find_unsupported_dtsearch(std::string_view word) {
    if (word.starts_with("##")) return "regular expressions are not supported";
    if (word.size() > 1 && word[0] == '#' && is_letter_or_beyond(word[1]))
        return "words that sound alike are not supported; a fuzzy word is written sm%ith";
    if (word.size() > 1 && word.ends_with('&')) return "synonyms are not supported; list them with OR";
    if (ends_with_number_after(word, ':') && is_letter_or_beyond(word[0])) return "words cannot be weighted";
    if (equal_ignoring_case(word, "xfirstword") || equal_ignoring_case(word, "xlastword"))
        return "the start and end of a document cannot be searched for";
    return nullptr;
}

/// Reads the text between two blanks. Throws UsageError, with the problem alone.
class PieceReader {
  public:
    PieceReader(const Schema& schema, Syntax syntax, bool is_quoted)
        : schema_(schema), is_dtsearch_(syntax == Syntax::dtsearch), is_quoted_(is_quoted) {}

    Words read(std::string_view piece) const {
        if (const char* problem = is_quoted_ ? nullptr : find_foreign_operator(piece, schema_))
            throw UsageError(problem);
        if (const char* problem = is_dtsearch_ ? find_unsupported_dtsearch(piece) : nullptr)
            throw UsageError(problem);
        if (!is_dtsearch_ && is_quoted_) {
            Words words = read_words(piece, "*?", schema_);
            if (piece.ends_with('~') && !words.empty() && words.back().match == Word::Match::exact)
                words.back().match = Word::Match::stem;
            return words;
        }

        if (piece.find("~~") != npos)
            throw UsageError("ranges of numbers are not supported; list them with OR");
        if (piece.size() > 1 && piece.ends_with('!')) {
            if (!is_dtsearch_) throw UsageError("write * for any ending, or quote this to search for it");
            return read(std::string(piece.substr(0, piece.size() - 1)) + '*');
        }
        const bool is_percentage =
            piece.ends_with('%') && (piece.size() == 1 || is_digit(piece[piece.size() - 2]));
        if (piece.find('%') != npos &&
            (is_dtsearch_ ? !is_percentage : std::ranges::none_of(piece, is_digit)))
            return read_fuzzy(piece);
        if (const size_t tilde = piece.rfind('~'); piece.ends_with('~') || ends_with_number_after(piece, '~'))
            return read_loose(piece.substr(0, tilde), piece.substr(tilde + 1));
        return read_words(piece, signs(), schema_);
    }

  private:
    std::string_view signs() const { return is_dtsearch_ ? "*?=" : "*?"; }

    /// "agree~" or "agree~1".
    Words read_loose(std::string_view text, std::string_view number) const {
        Words words = read_words(text, signs(), schema_);
        if (words.empty()) throw UsageError("~ belongs to a word; write `a w/5 b` for words near each other");
        Word& word = words.back();
        if (word.match != Word::Match::exact) throw UsageError("a word takes a wildcard or ~, not both");
        word.match = number.empty() ? Word::Match::stem : Word::Match::fuzzy;
        if (!number.empty()) word.edits = checked_edits(number.size() > 1 ? 0 : number[0] - '0');
        return words;
    }

    /// "ba%nana": each sign allows one edit, after the letters before it.
    Words read_fuzzy(std::string_view piece) const {
        const size_t first = piece.find('%');
        std::string letters(piece);
        const size_t edits = std::erase(letters, '%');
        Words words = read_words(letters, signs(), schema_);
        const bool is_inside = first > 0 && !piece.ends_with('%');
        if (words.size() != 1 || words[0].match != Word::Match::exact || piece.ends_with('~') ||
            !(is_dtsearch_ || is_inside)) {
            throw UsageError(
                "% makes one plain word fuzzy, as in ba%nana; the sign itself cannot be searched for");
        }
        const Words start = read_words(piece.substr(0, first), {}, schema_);
        return {{words[0].text, Word::Match::fuzzy, checked_edits(edits),
                 start.empty() ? 0 : start[0].text.size()}};
    }

    static size_t checked_edits(size_t edits) {
        if (edits == 0 || edits > 3)
            throw UsageError(
                "a fuzzy word allows 1 to 3 differences; write `a w/5 b` for words near each other");
        return edits;
    }

    const Schema& schema_;
    bool is_dtsearch_;
    bool is_quoted_;
};

/// A star alone stands for one word. At an end, as in name:*.pdf, it asks for nothing.
void settle_lone_stars(Words& words) {
    const auto is_lone_star = [](const Word& word) { return word.text.find_first_not_of('*') == npos; };
    while (words.size() > 1 && is_lone_star(words.back())) words.pop_back();
    if (words.size() < 2) return;
    words.erase(words.begin(), std::ranges::find_if_not(words, is_lone_star));
    for (Word& word : words) {
        if (is_lone_star(word)) word = {"*", Word::Match::any};
    }
}

/// Whether the words with their wildcards find all that those without would.
bool covers(const Words& wild, const Words& literal) {
    return std::ranges::equal(wild, literal, [](Word word, const Word& plain) {
        std::erase(word.text, '*');
        return word.text == plain.text;
    });
}

}  // namespace

Query read_phrase(const std::vector<Field>& fields, const Clause& clause) {
    Words words;
    for (const Token& token : clause.tokens) {
        const PieceReader reader(clause.schema, clause.options.syntax, token.type == Token::Type::quoted);
        for (const std::string_view piece : split_at_blanks(token.text)) {
            try {
                std::ranges::move(reader.read(piece), std::back_inserter(words));
            } catch (const UsageError& error) {
                throw QueryError(clause.query, piece, error.what());
            }
        }
    }
    const std::string_view value = clause.value();
    if (words.empty()) throw QueryError(clause.query, value, "there is no letter or digit to search for");
    settle_lone_stars(words);
    for (Word& word : words) {
        if (word.match == Word::Match::stem) word = as_stem(word.text, clause.options.stemmer);
    }

    // In a quoted sentence or a URL, the signs may be mere punctuation. Either reading is a match.
    const bool may_be_punctuation = clause.options.syntax == Syntax::windrow &&
                                    value.find_first_of("*?") != npos &&
                                    (clause.tokens[0].type == Token::Type::quoted || value.find('/') != npos);
    const Words literal = read_words(value, {}, clause.schema);
    if (!may_be_punctuation || literal.empty() || covers(words, literal)) return {Phrase{fields, words}};
    return {AnyOf{{{Phrase{fields, words}}, {Phrase{fields, literal}}}}};
}

}  // namespace windrow::search
