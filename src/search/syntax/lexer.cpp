#include "search/syntax/lexer.h"

#include <unicode/uchar.h>

#include <algorithm>
#include <functional>

#include "base/ascii.h"
#include "base/parsing.h"
#include "base/utf8.h"
#include "search/syntax/clause.h"

namespace windrow::search {
namespace {

using Type = Token::Type;

bool is_one_of(int character, std::u32string_view characters) {
    return characters.find(static_cast<char32_t>(character)) != std::u32string_view::npos;
}

/// Word processors curl quotes, and each language its own way.
bool is_quote(int character) {
    return is_one_of(character, U"\"“”„‟«»″＂");
}

bool is_blank(int character) {
    if (character > ' ' && character < 0x80) return false;
    return u_isUWhiteSpace(character) != 0 || character == 0xFEFF || character == 0x200B;
}

bool ends_word(int character) {
    return is_blank(character) || is_quote(character) || character == '(' || character == ')';
}

/// The offset of the first character from `at` that passes the test, or the size.
template <class Test>
size_t find_character(std::string_view text, size_t at, Test test) {
    for (size_t next = at; at < text.size(); at = next) {
        if (test(next_character(text, next))) break;
    }
    return at;
}

/// The offset of the first single quote from `at` that ends a word, as an apostrophe seldom does, or the
/// size.
size_t find_closing_single_quote(std::string_view text, size_t at) {
    const auto is_closing = [](int character) { return is_one_of(character, U"'’‘"); };
    for (size_t next = 0; (at = find_character(text, at, is_closing)) < text.size(); at = next) {
        next_character(text, next = at);
        if (size_t after = next; after == text.size() || ends_word(next_character(text, after))) break;
    }
    return at;
}

Type classify(std::string_view word, std::string_view after) {
    const std::string lower = to_lower(word);
    if (lower == "and") return Type::and_;
    if (lower == "or") return Type::or_;
    if (lower == "not") return Type::not_;
    if (lower == "family" && after.starts_with('(')) return Type::family;
    return lower.starts_with("w/") || lower.starts_with("pre/") ? Type::near : Type::text;
}

/// The "name" of "name:value". A URL or "Re: lunch" has none, nor has dtSearch's "word:5".
std::string_view field_in(std::string_view word, std::string_view after, const Schema& schema,
                          Syntax syntax) {
    const size_t colon = word.find(':');
    if (colon == std::string_view::npos || !is_letter(word[0])) return {};
    const std::string_view name = word.substr(0, colon);
    const std::string_view value = word.substr(colon + 1);
    if (is_query_field(name, schema)) return name;
    if (syntax == Syntax::dtsearch && std::ranges::all_of(value, is_digit)) return {};
    size_t at = 0;
    const bool has_value =
        !value.empty() || after.starts_with('(') || (!after.empty() && is_quote(next_character(after, at)));
    const bool is_name = std::ranges::all_of(name, [](char c) { return is_alphanumeric(c) || c == '_'; });
    return is_name && has_value && !value.starts_with("//") ? name : std::string_view();
}

class Lexer {
  public:
    Lexer(std::string_view query, const Schema& schema, Syntax syntax)
        : query_(query), schema_(schema), syntax_(syntax) {}

    std::vector<Token> split() {
        while ((at_ = find_character(query_, at_, std::not_fn(is_blank))) < query_.size()) {
            const size_t start = at_;
            const int character = next_character(query_, at_);
            if (character == '(' || character == ')') {
                tokens_.push_back({character == '(' ? Type::open : Type::close, query_.substr(start, 1)});
            } else if (is_quote(character)) {
                if (!take_quoted(find_character(query_, at_, is_quote)))
                    throw QueryError(query_, query_.substr(start), "this quote is never closed");
            } else if (!is_one_of(character, U"'‘‚") || !take_single_quoted()) {
                take_word(start);
            }
        }
        tokens_.push_back({Type::end, query_.substr(query_.size())});
        for (size_t number = 0; number + 1 < tokens_.size(); ++number) settle_small_operator(number);
        return std::move(tokens_);
    }

  private:
    bool take_quoted(size_t end) {
        if (end == query_.size()) return false;
        tokens_.push_back({Type::quoted, query_.substr(at_, end - at_)});
        next_character(query_, at_ = end);
        if (query_.substr(at_, 1).find_first_of("*!") == 0)
            throw QueryError(query_, query_.substr(at_, 1), "a wildcard belongs inside the quotes");
        return true;
    }

    bool take_single_quoted() {
        if (!may_close_single_quote_) return false;
        return may_close_single_quote_ = take_quoted(find_closing_single_quote(query_, at_));
    }

    void take_word(size_t start) {
        at_ = find_character(query_, start, ends_word);
        const std::string_view word = query_.substr(start, at_ - start);
        const bool is_value = start == value_start_;
        const std::string_view field =
            is_value ? std::string_view() : field_in(word, query_.substr(at_), schema_, syntax_);
        if (!field.empty()) {
            const bool is_doubled = word.substr(field.size()).starts_with("::");
            tokens_.push_back({Type::field, field});
            at_ = start + field.size() + (is_doubled ? 2 : 1);
            value_start_ = at_;
        } else if (syntax_ == Syntax::dtsearch && equal_ignoring_case(word, "contains")) {
            if (tokens_.empty() || !tokens_.back().is_text() || !is_query_field(tokens_.back().text, schema_))
                throw QueryError(query_, word,
                                 "`contains` follows a field's name; quote it to search for it");
            tokens_.back().type = Type::contains;
        } else if (const size_t caret = find_weight(word, start); caret != std::string_view::npos) {
            if (caret > 0) tokens_.push_back({Type::text, word.substr(0, caret)});
            tokens_.push_back({Type::weight, word.substr(caret + 1)});
        } else {
            tokens_.push_back({is_value ? Type::text : classify(word, query_.substr(at_)), word});
        }
    }

    /// The ^ of `price^2` or `"a b"^0.5`. In `10^6` and `x^2+1` it belongs to the text.
    size_t find_weight(std::string_view word, size_t start) const {
        const size_t caret = word.rfind('^');
        if (syntax_ == Syntax::dtsearch || caret == std::string_view::npos ||
            !read_weight(word.substr(caret + 1)))
            return std::string_view::npos;
        const bool follows_text = caret > 0 ? !is_digit(word[caret - 1])
                                            : !tokens_.empty() && tokens_.back().type == Type::quoted &&
                                                  !is_space(query_[start - 1]);
        return follows_text ? caret : std::string_view::npos;
    }

    /// Operators count in any case. But "not" may as well belong to the words around it, as in "do not
    /// share", and one alone can only be a word.
    void settle_small_operator(size_t number) {
        Token& token = tokens_[number];
        if (token.type < Type::and_ || token.type > Type::not_ ||
            std::ranges::none_of(token.text, [](char c) { return c >= 'a'; }))
            return;
        const Type before = number == 0 ? Type::open : tokens_[number - 1].type;
        if (tokens_.size() == 2 || before == Type::field) token.type = Type::text;
        if (token.type != Type::not_ || before == Type::and_ || before == Type::or_) return;
        const Type after = tokens_[number + 1].type;
        if (after == Type::near || after == Type::open || before == Type::close) return;
        if (syntax_ == Syntax::dtsearch && before == Type::open) return;
        throw QueryError(query_, token.text,
                         "write NOT in capitals to leave out what follows, or quote it to search for it");
    }

    std::string_view query_;
    const Schema& schema_;
    Syntax syntax_;
    size_t at_ = 0;
    /// What follows a field's colon at once is its value, whatever it looks like.
    size_t value_start_ = SIZE_MAX;
    bool may_close_single_quote_ = true;
    std::vector<Token> tokens_;
};

}  // namespace

std::optional<double> read_weight(std::string_view text) {
    constexpr double heaviest = 1000;
    if (text.find_first_not_of("0123456789.") != std::string_view::npos) return std::nullopt;
    const std::optional<double> weight = exact_number<double>(text);
    return weight && *weight <= heaviest ? weight : std::nullopt;
}

std::vector<Token> split_query(std::string_view query, const Schema& schema, Syntax syntax) {
    return Lexer(query, schema, syntax).split();
}

std::vector<std::string_view> split_at_blanks(std::string_view text) {
    std::vector<std::string_view> pieces;
    for (size_t at = 0; (at = find_character(text, at, std::not_fn(is_blank))) < text.size();
         at += pieces.back().size())
        pieces.push_back(text.substr(at, find_character(text, at, is_blank) - at));
    return pieces;
}

}  // namespace windrow::search
