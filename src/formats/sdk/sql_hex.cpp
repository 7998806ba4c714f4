#include "formats/sdk/sql_hex.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "analysis/records/record_fields.h"
#include "analysis/records/record_marks.h"
#include "base/ascii.h"
#include "base/bytes.h"
#include "base/simd.h"
#include "formats/sdk/blob.h"

namespace windrow::formats {
namespace {

constexpr size_t npos = std::string_view::npos;

/// Whether two bytes end the opening of a literal, or are the last letter and bracket of a function.
constexpr auto is_opening = [](auto first, auto second) {
    return ((second == 'x') & ((first == '0') | (first == '\\'))) |
           ((second == '\'') & (((first | 0x20) == 'x'))) |
           ((second == '(') & (((first | 0x20) == 'x') | ((first | 0x20) == 'w') | ((first | 0x20) == 'e')));
};

/// The place of the first of two such bytes, or npos.
size_t find_opening(std::string_view sql, size_t at) {
    constexpr size_t step = sizeof(ByteVector);
    if (sql.size() <= step) {
        while (at + 1 < sql.size() && is_opening(sql[at], sql[at + 1]) == 0) ++at;
        return at + 1 < sql.size() ? at : npos;
    }
    for (; at + 1 < sql.size(); at += step) {
        const size_t start = std::min(at, sql.size() - 1 - step);
        const uint64_t found =
            top_bits(is_opening(load<ByteVector>(&sql[start]), load<ByteVector>(&sql[start + 1]))) >>
            (at - start);
        if (found != 0) return at + std::countr_zero(found);
    }
    return npos;
}

struct Literal {
    size_t begin;
    size_t end;
    std::string_view digits;
    /// It is a cell of a COPY, which has no quotes.
    bool is_bare = false;
};

std::string_view digits_at(std::string_view sql, size_t at) {
    const auto is_hex = [](char c) { return is_digit(c) || (to_lower(c) >= 'a' && to_lower(c) <= 'f'); };
    const std::string_view rest = sql.substr(std::min(at, sql.size()));
    return {rest.begin(), std::ranges::find_if_not(rest, is_hex)};
}

std::optional<Literal> call_at(std::string_view sql, size_t bracket) {
    constexpr auto functions = std::to_array<std::string_view>({"unhex", "hextoraw", "from_hex", "decode"});
    size_t begin = bracket;
    while (begin > 0 && (is_letter(sql[begin - 1]) || sql[begin - 1] == '_')) --begin;
    const std::string name = to_lower(sql.substr(begin, bracket - begin));
    if (std::ranges::count(functions, name) == 0 || sql.substr(bracket + 1, 1).find_first_of("'\"") != 0)
        return std::nullopt;
    const std::string_view digits = digits_at(sql, bracket + 2);
    const std::string_view rest(digits.end(), sql.end());
    for (const std::string_view closer : {"')", "\")", "','hex')", "', 'hex')"}) {
        if (rest.starts_with(closer) && (name == "decode") == (closer.size() > 2))
            return Literal{begin, sql.size() - rest.size() + closer.size(), digits};
    }
    return std::nullopt;
}

/// The literal whose opening find_opening has found, if it is a whole value.
std::optional<Literal> literal_at(std::string_view sql, size_t at) {
    if (sql[at + 1] == '(') return call_at(sql, at + 1);
    const std::string_view digits = digits_at(sql, at + 2);
    const size_t end = digits.end() - sql.begin();
    const char after = end < sql.size() ? sql[end] : '\t';
    const size_t begin = sql[at] == '\\' && at > 0 && sql[at - 1] == '\\' ? at - 1 : at;
    const char before = begin > 0 ? sql[begin - 1] : '\t';
    if (sql[at] == '\\') {
        if (before == '\t' && after == '\t') return Literal{begin, end, digits, true};
        if (before != '\'' || after != '\'') return std::nullopt;
        return Literal{begin - 1, end + 1, digits};
    }
    if (before != '(' && before != ',' && before != '=' && !is_space(before)) return std::nullopt;
    if (sql[at] != '0') return after == '\'' ? std::optional(Literal{begin, end + 1, digits}) : std::nullopt;
    if (after != ',' && after != ')' && after != ';' && !is_space(after)) return std::nullopt;
    return Literal{begin, end, digits, before == '\t' && after == '\t'};
}

void append_string(std::string& out, std::string_view text, bool has_escapes, bool is_bare) {
    if (!is_bare) out += '\'';
    for (const char c : text) {
        if (const size_t at = has_escapes ? std::string_view("\\\n\r\t").find(c) : npos; at != npos) {
            (out += '\\') += "\\nrt"[at];
        } else {
            out.append(c == '\'' && !is_bare ? 2 : 1, c);
        }
    }
    if (!is_bare) out += '\'';
}

}  // namespace

bool may_hold_hex(std::string_view sql) {
    return find_opening(sql, 0) != npos;
}

std::string with_hex_decoded(const analysis::TextPiece& row, EncodedFiles& files, const Schema& schema) {
    // A number or a hash this short can be text by chance, so its digits stay.
    constexpr size_t longest_number = 15;
    constexpr size_t longest_hash = 64;
    const std::string_view sql = row.text;
    std::string out;
    size_t copied = 0;
    bool has_file = false;
    for (size_t at = 0; (at = find_opening(sql, at)) != npos;) {
        const std::optional<Literal> literal = literal_at(sql, at);
        at = literal ? literal->end : at + 1;
        std::optional<std::string> bytes =
            literal && literal->begin >= copied ? from_hex(literal->digits) : std::nullopt;
        if (!bytes || bytes->size() < 2) continue;
        // A column of a fixed size is filled with zeros.
        const std::string_view filled = std::string_view(*bytes).substr(0, bytes->find_last_not_of('\0') + 1);
        const bool is_text = is_clean_text(filled);
        const std::optional<std::string> text = bytes->size() > longest_hash ? text_of_blob(*bytes, schema)
                                                : is_text                    ? std::string(filled)
                                                                             : text_of_short_blob(*bytes);
        if (text && text->empty()) continue;
        const bool replaces =
            !text || (is_text && (filled.size() > longest_number || text->find('@') != npos));
        out += sql.substr(copied, (replaces ? literal->begin : literal->end) - copied);
        copied = literal->end;
        if (!replaces) out += analysis::marks::addition_start;
        append_string(out, text.value_or(""), row.has_sql_escapes, literal->is_bare || !replaces);
        if (!replaces) out += analysis::marks::addition_end;
        if (text) continue;
        if (!std::exchange(has_file, true)) files.enter();
        files.add(std::move(*bytes));
    }
    out += sql.substr(copied);
    if (has_file) {
        std::vector<analysis::RecordField> cells;
        out.starts_with('(') ? analysis::split_sql_tuple(out, cells)
                             : analysis::split_delimited(out, '\t', cells);
        for (const analysis::RecordField& cell : cells) files.note({}, cell.text);
        files.flush();
        files.leave();
    }
    return out;
}

}  // namespace windrow::formats
