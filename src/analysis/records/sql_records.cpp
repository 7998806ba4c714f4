#include <algorithm>
#include <array>

#include "analysis/records/record_grammar.h"
#include "analysis/records/rows.h"
#include "base/ascii.h"

namespace windrow::analysis {
namespace {

using Kind = TextPiece::Kind;

constexpr size_t npos = std::string_view::npos;

bool starts_with_word(std::string_view text, std::string_view word) {
    return text.size() > word.size() && equal_ignoring_case(text.substr(0, word.size()), word) &&
           !is_alphanumeric(text[word.size()]);
}

std::string_view without_spaces(std::string_view text) {
    while (!text.empty() && is_space(text[0])) text.remove_prefix(1);
    return text;
}

bool starts_insert(std::string_view text) {
    return starts_with_word(text, "insert") || starts_with_word(text, "replace");
}

/// The size of an INSERT up to its first tuple, or npos.
size_t insert_head_size(std::string_view text) {
    constexpr std::string_view keyword = "values";
    for (size_t at = 1; at < text.size() && text[at] != ';' && text[at] != '\''; ++at) {
        if (!is_space(text[at - 1]) && text[at - 1] != ')') continue;
        if (starts_insert(text.substr(at))) break;
        if (!starts_with_word(text.substr(at), keyword)) continue;
        const std::string_view rest = without_spaces(text.substr(at + keyword.size()));
        if (rest.starts_with('(')) return text.size() - rest.size();
    }
    return npos;
}

/// The size of the tuple that starts `text`, or npos unless it is well formed.
size_t tuple_size(std::string_view text, bool with_escapes) {
    constexpr size_t deepest = 16;
    size_t depth = 0;
    for (size_t at = 0; at < text.size() && depth <= deepest; ++at) {
        const char c = text[at];
        if (c == '(') ++depth;
        if (c == ')' && --depth == 0) return at + 1;
        if (c == ';') break;
        if (c != '\'' && c != '"') continue;
        for (++at; at < text.size() && text[at] != c; ++at) at += with_escapes && text[at] == '\\' ? 1 : 0;
        // A doubled quote reads as two strings.
        const char next = at + 1 < text.size() ? text[at + 1] : '\0';
        if (next != c && next != ',' && next != ')' && next != ':' && next != '|' && !is_space(next)) break;
    }
    return npos;
}

class SqlGrammar : public RecordSplitter::Grammar {
  public:
    TextPiece next(std::string_view text, bool is_last) override {
        if (state_ == State::in_copy) return copied_row(text, is_last);
        if (state_ == State::in_long_tuple) return broken_tuple(text, is_last);
        const size_t gap = text.find_first_not_of(state_ == State::in_values ? ", \t\r\n" : "; \t\r\n");
        if (gap > 0) return {Kind::between, text.substr(0, gap)};
        if (state_ == State::in_values && text[0] == '(') return tuple(text, is_last);
        if (state_ == State::in_values) {
            state_ = State::outside;
            return {Kind::between, {}};
        }
        return statement(text, is_last);
    }

  private:
    enum class State : uint8_t { outside, in_values, in_long_tuple, in_copy };

    /// All but INSERT goes by the line, as a quote in a comment or a function's body need not close.
    TextPiece statement(std::string_view text, bool is_last) {
        if (const size_t head = starts_insert(text) ? insert_head_size(text) : npos; head != npos) {
            state_ = State::in_values;
            return {Kind::between, text.substr(0, head)};
        }
        size_t end = 0;
        while ((end = text.find_first_of(";\n", end + 1)) != npos && text[end] == ';') {
            if (starts_insert(without_spaces(text.substr(end + 1))))
                return other_statement(text.substr(0, end + 1));
        }
        if (end == npos && !is_last) return oversize_piece(text);
        const std::string_view line = without_line_end(text.substr(0, end));
        if (starts_with_word(line, "copy") && to_lower(line).find("from stdin") != npos)
            state_ = State::in_copy;
        return other_statement(line);
    }

    TextPiece other_statement(std::string_view text) {
        static constexpr auto signs_of_standard_strings =
            std::to_array<std::string_view>({"PostgreSQL", "PRAGMA ", "BEGIN TRANSACTION", "[dbo]"});
        for (const std::string_view sign : signs_of_standard_strings) has_escapes_ &= text.find(sign) == npos;
        return {Kind::between, text};
    }

    TextPiece tuple(std::string_view text, bool is_last) {
        for (const bool with_escapes : {has_escapes_, !has_escapes_}) {
            const size_t size = tuple_size(text, with_escapes);
            if (size == npos) continue;
            has_escapes_ = with_escapes;
            return {Kind::record, text.substr(0, size), with_escapes};
        }
        return broken_tuple(text, is_last);
    }

    TextPiece broken_tuple(std::string_view text, bool is_last) {
        const Kind kind = state_ == State::in_long_tuple ? Kind::oversize : Kind::record;
        state_ = State::in_values;
        for (size_t at = 0; at < text.size(); ++at) {
            if (text[at] == '\n') return {kind, text.substr(0, at), has_escapes_};
            if (text.substr(at).starts_with("),(")) return {kind, text.substr(0, at + 1), has_escapes_};
        }
        if (is_last) return {kind, text, has_escapes_};
        state_ = State::in_long_tuple;
        return {Kind::oversize, oversize_piece(text).text, has_escapes_};
    }

    TextPiece copied_row(std::string_view text, bool is_last) {
        if (text[0] == '\r' || text[0] == '\n') return {Kind::between, text.substr(0, 1)};
        const size_t end = text.find('\n');
        if (end == npos && !is_last) return oversize_piece(text);
        const std::string_view row = without_line_end(text.substr(0, end));
        if (row != "\\.") return {Kind::record, row, true};
        state_ = State::outside;
        return {Kind::between, row};
    }

    State state_ = State::outside;
    bool has_escapes_ = true;
};

}  // namespace

std::unique_ptr<RecordSplitter::Grammar> make_sql_grammar() {
    return std::make_unique<SqlGrammar>();
}

}  // namespace windrow::analysis
