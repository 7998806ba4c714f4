#include "analysis/records/record_fields.h"

#include <algorithm>

#include "analysis/addresses/addresses.h"
#include "analysis/records/record_marks.h"
#include "base/ascii.h"

namespace windrow::analysis {
namespace {

constexpr size_t npos = std::string_view::npos;
/// Bounds the memory for a giant record. Its later fields are not given.
constexpr size_t most_fields = size_t{64} << 10;

bool is_quote(char c) {
    return c == '"' || c == '\'';
}

bool is_name_byte(char c) {
    return is_alphanumeric(c) || c == '_';
}

size_t skip_blanks(std::string_view text, size_t at) {
    while (at < text.size() && text[at] == ' ') ++at;
    return at;
}

/// The place of the quote that closes the string which opens at `open`, or npos.
size_t find_closing_quote(std::string_view text, size_t open, bool has_backslash_escapes) {
    for (size_t at = open + 1; (at = text.find(text[open], at)) != npos; ++at) {
        const std::string_view before = text.substr(0, at);
        if (before.ends_with(marks::escaped)) continue;
        const bool follows_backslash = has_backslash_escapes && before.ends_with('\\') &&
                                       !before.substr(0, at - 1).ends_with(marks::escaped);
        if (follows_backslash) continue;
        if (at + 1 == text.size() || text[at + 1] != text[open]) return at;
        ++at;
    }
    return npos;
}

/// As find_closing_quote, but only if the end of the text or one of `enders` comes next. Writers differ on
/// whether a backslash escapes a quote, so both are tried.
size_t find_field_quote(std::string_view text, size_t open, std::string_view enders) {
    for (const bool has_backslash_escapes : {true, false}) {
        const size_t close = find_closing_quote(text, open, has_backslash_escapes);
        if (close == npos) continue;
        const size_t next = enders == " " ? close + 1 : skip_blanks(text, close + 1);
        if (next == text.size() || enders.find(text[next]) != npos) return close;
    }
    return npos;
}

bool may_separate(char c) {
    return c != 0 && c != ' ' && is_safe_cut_after(c) && std::string_view("\"()<>[]{}").find(c) == npos;
}

/// The first character that is no space or quote, or 0.
template <class Iterator>
char first_mark(Iterator begin, Iterator end) {
    begin = std::find_if(begin, end, [](char c) { return c != ' ' && !is_quote(c); });
    return begin == end ? '\0' : *begin;
}

/// Whether the colon at `at` belongs to a time such as 12:30.
bool is_in_time(std::string_view line, size_t at) {
    return at > 0 && at + 2 < line.size() && is_digit(line[at - 1]) && is_digit(line[at + 1]) &&
           is_digit(line[at + 2]) && (at + 3 == line.size() || !is_alphanumeric(line[at + 3]));
}

/// A longer line with only spaces between its words is prose.
bool has_few_words(std::string_view line) {
    constexpr std::ptrdiff_t most_gaps = 3;
    const auto gaps = std::ranges::count(line, ' ');
    return gaps > 0 && gaps <= most_gaps;
}

/// Some writers wrap each value, as in {"email": {"S": "ann@example.org"}}.
bool is_wrapping_key(std::string_view key) {
    return key == "S" || key == "value" || key.starts_with('$');
}

std::string_view first_name(std::string_view text) {
    const auto* begin = std::ranges::find_if(text, is_name_byte);
    return {begin, std::find_if_not(begin, text.end(), is_name_byte)};
}

std::string_view last_name(std::string_view text) {
    const auto end = std::find_if(text.rbegin(), text.rend(), is_name_byte);
    return {std::find_if_not(end, text.rend(), is_name_byte).base(), end.base()};
}

/// `rest` follows the statement's first words, and loses the list of columns.
SqlTableHead take_table_head(SqlTableHead::Verb verb, std::string_view& rest) {
    constexpr size_t longest_name = 256;
    const std::string_view start = rest.substr(0, longest_name);
    const size_t name_end =
        std::min({start.find('('), start.find(" values"), start.find(" from stdin"), start.size()});
    SqlTableHead head{verb, std::string(last_name(start.substr(0, name_end))), {}};
    if (!rest.substr(name_end).starts_with('(')) return head;
    std::vector<RecordField> columns;
    split_sql_tuple(rest.substr(name_end), columns);
    for (const RecordField& column : columns) head.columns.emplace_back(first_name(column.text));
    rest =
        columns.empty() ? rest.substr(rest.size()) : std::string_view(columns.back().text.end(), rest.end());
    return head;
}

}  // namespace

char find_field_separator(std::string_view line, std::string_view address, char previous) {
    char before = 0;
    char after = 0;
    if (!address.empty()) {
        const std::string_view head(line.begin(), address.begin());
        before = first_mark(head.rbegin(), head.rend());
        after = first_mark(address.end(), line.end());
        // What stands on both sides of an address outweighs whatever the other fields contain.
        if (may_separate(after) && (before == after || before == 0 || head.ends_with(' '))) return after;
        if (before == 0 && has_few_words(line)) return ' ';
    }
    if (line.find('\t') != npos) return '\t';
    if (previous != 0 && previous != ' ' && line.find(previous) != npos) return previous;
    if (after == 0 && may_separate(before)) return before;
    for (size_t at = 0; (at = line.find_first_of(",;|:", at)) != npos; ++at) {
        if (line[at] != ':' || !is_in_time(line, at)) return line[at];
    }
    return has_few_words(line) ? ' ' : '\0';
}

void split_delimited(std::string_view line, char separator, std::vector<RecordField>& fields) {
    for (size_t at = 0; at <= line.size() && fields.size() < most_fields;) {
        const size_t open = skip_blanks(line, at);
        const size_t close =
            open < line.size() && is_quote(line[open]) ? find_field_quote(line, open, {&separator, 1}) : npos;
        const size_t end = std::min(line.find(separator, close == npos ? open : close), line.size());
        fields.push_back(
            {trim(close == npos ? line.substr(open, end - open) : line.substr(open + 1, close - open - 1))});
        at = end + 1;
    }
}

void split_sql_tuple(std::string_view tuple, std::vector<RecordField>& fields) {
    size_t depth = 0;
    size_t start = 1;
    // The last string in the field, which is its value also in N'text' and lower('text').
    std::string_view quoted;
    for (size_t at = 1; at <= tuple.size() && fields.size() < most_fields; ++at) {
        const char c = at < tuple.size() ? tuple[at] : ')';
        const bool may_open = is_quote(c) && tuple[at - 1] != c && tuple[at - 1] != '\\';
        if (const size_t close = may_open ? find_field_quote(tuple, at, ",):") : npos; close != npos) {
            quoted = tuple.substr(at + 1, close - at - 1);
            at = close;
        } else if (c == '(') {
            ++depth;
        } else if (c == ')' && depth > 0) {
            --depth;
        } else if ((c == ',' || c == ')') && depth == 0) {
            fields.push_back({trim(quoted.data() != nullptr ? quoted : tuple.substr(start, at - start))});
            if (c == ')') return;
            start = at + 1;
            quoted = {};
        }
    }
}

void split_json_values(std::string_view json, std::vector<RecordField>& fields) {
    struct Level {
        std::string_view key;
        bool is_list = false;
        size_t values = 0;
    };
    std::vector<Level> outer;
    Level level;
    const auto add = [&](std::string_view text) {
        fields.push_back({text, level.key, level.is_list ? level.values++ : 0});
    };
    for (size_t at = 0; at < json.size() && fields.size() < most_fields && outer.size() < most_fields; ++at) {
        const char c = json[at];
        if (c == '{' || c == '[') {
            outer.push_back(level);
            level = {level.key, c == '['};
        } else if ((c == '}' || c == ']') && !outer.empty()) {
            level = outer.back();
            outer.pop_back();
        } else if (c == '"') {
            const size_t close = std::min(find_closing_quote(json, at, false), json.size() - 1);
            const std::string_view text = json.substr(at + 1, close - at - 1);
            at = close;
            if (!json.substr(skip_blanks(json, at + 1)).starts_with(':')) {
                add(text);
            } else {
                level.key = is_wrapping_key(text) && !outer.empty() ? outer.back().key : text;
            }
        } else if (is_alphanumeric(c)) {
            const size_t end = std::min(json.find_first_of(",]} \r\xE2", at), json.size());
            add(json.substr(at, end - at));
            at = end - 1;
        }
    }
}

std::vector<SqlTableHead> find_sql_table_heads(std::string_view sql) {
    using Verb = SqlTableHead::Verb;
    constexpr std::pair<std::string_view, Verb> openings[] = {{"create table ", Verb::create},
                                                              {"insert ", Verb::insert},
                                                              {"replace into ", Verb::insert},
                                                              {"copy ", Verb::copy}};
    std::string text = to_lower(without_marks(sql));
    std::ranges::replace_if(text, is_space, ' ');
    std::vector<SqlTableHead> heads;
    for (size_t at = 0; at < text.size(); ++at) {
        if (at > 0 && is_name_byte(text[at - 1])) continue;
        std::string_view rest = std::string_view(text).substr(at);
        for (const auto& [opening, verb] : openings) {
            if (!rest.starts_with(opening)) continue;
            rest.remove_prefix(opening.size());
            heads.push_back(take_table_head(verb, rest));
            at = text.size() - rest.size() - 1;
            break;
        }
    }
    return heads;
}

}  // namespace windrow::analysis
