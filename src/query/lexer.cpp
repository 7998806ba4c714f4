#include "query/lexer.h"

#include <fmt/core.h>
#include <unicode/uchar.h>

#include <algorithm>
#include <functional>

#include "base/ascii.h"
#include "base/error.h"
#include "base/utf8.h"
#include "query/clause.h"

namespace windrow {
namespace {

/// Word processors curl quotes, and each language its own way.
bool is_quote(int character) {
    return character == '"' || character == U'“' || character == U'”' || character == U'„';
}

bool is_blank(int character) {
    return u_isUWhiteSpace(character) != 0 || character == 0xFEFF;
}

/// The offset of the first character from `at` that passes the test, or the size.
template <class Test>
size_t find_character(std::string_view text, size_t at, Test test) {
    for (size_t next = at; at < text.size(); at = next) {
        if (test(next_character(text, next))) break;
    }
    return at;
}

Token::Type classify(std::string_view word, std::string_view after) {
    if (word == "AND") return Token::Type::and_;
    if (word == "OR") return Token::Type::or_;
    if (word == "NOT") return Token::Type::not_;
    if (equal_ignoring_case(word, "family") && after.starts_with('(')) return Token::Type::family;
    const size_t slash = word.find('/');
    const std::string head = to_lower(word.substr(0, slash));
    const bool is_near = slash != std::string_view::npos && (head == "w" || head == "pre");
    return is_near ? Token::Type::near : Token::Type::text;
}

/// The "name" of "name:value". A URL or "Re: lunch" has none.
std::string_view field_in(std::string_view word, std::string_view after) {
    const size_t colon = word.find(':');
    if (colon == std::string_view::npos || !is_letter(word[0])) return {};
    const std::string_view name = word.substr(0, colon);
    const std::string_view value = word.substr(colon + 1);
    if (is_query_field(name)) return name;
    const bool has_value = !value.empty() || after.starts_with('(') || after.starts_with('"');
    const bool is_name = std::ranges::all_of(name, [](char c) { return is_alphanumeric(c) || c == '_'; });
    return is_name && has_value && !value.starts_with("//") ? name : std::string_view();
}

}  // namespace

std::vector<Token> split_query(std::string_view query) {
    std::vector<Token> tokens;
    for (size_t at = 0; (at = find_character(query, at, std::not_fn(is_blank))) < query.size();) {
        const size_t start = at;
        const int character = next_character(query, at);
        if (character == '(' || character == ')') {
            tokens.push_back(
                {character == '(' ? Token::Type::open : Token::Type::close, query.substr(start, 1)});
        } else if (is_quote(character)) {
            const size_t end = find_character(query, at, is_quote);
            if (end == query.size()) reject_query(query, query.substr(start), "this quote is never closed");
            tokens.push_back({Token::Type::quoted, query.substr(at, end - at)});
            next_character(query, at = end);
        } else {
            at = find_character(query, start,
                                [](int c) { return is_blank(c) || is_quote(c) || c == '(' || c == ')'; });
            const std::string_view word = query.substr(start, at - start);
            const std::string_view field = field_in(word, query.substr(at));
            if (field.empty()) {
                tokens.push_back({classify(word, query.substr(at)), word});
                continue;
            }
            tokens.push_back({Token::Type::field, field});
            if (word.size() > field.size() + 1)
                tokens.push_back({Token::Type::text, word.substr(field.size() + 1)});
        }
    }
    tokens.push_back({Token::Type::end, query.substr(query.size())});
    return tokens;
}

void reject_query(std::string_view query, std::string_view at, std::string_view problem) {
    const size_t offset = at.data() - query.data();
    if (offset == query.size()) throw UsageError(fmt::format("at the end of the query: {}", problem));
    const std::string_view rest = query.substr(offset);
    const size_t column =
        1 + std::ranges::count_if(query.substr(0, offset), std::not_fn(is_continuation_byte));
    throw UsageError(fmt::format("at character {} of the query, `{}`: {}", column,
                                 rest.substr(0, character_start(rest, 30)), problem));
}

}  // namespace windrow
