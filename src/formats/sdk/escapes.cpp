#include "formats/sdk/escapes.h"

#include <unicode/utf16.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <utility>

#include "analysis/records/json_value.h"
#include "analysis/records/record_marks.h"
#include "base/ascii.h"
#include "base/simd.h"
#include "base/utf8.h"
#include "extract/charset/charset.h"

namespace windrow::formats {
namespace {

constexpr size_t npos = std::string_view::npos;
/// As in "u00e9".
constexpr size_t code_unit_size = 5;

size_t lowest_bit(size_t number) {
    return number & (~number + 1);
}

std::optional<int> code_unit_at(std::string_view text, size_t at) {
    if (at + code_unit_size > text.size() || text[at] != 'u') return std::nullopt;
    uint16_t unit = 0;
    const char* end = text.data() + at + code_unit_size;
    return std::from_chars(&text[at + 1], end, unit, 16).ptr == end ? std::optional<int>(unit) : std::nullopt;
}

/// Each string that JSON lies in doubles its backslashes. The *width* of an escape is their number: 1 in the
/// text's own strings, 2 in the JSON within one of those, and so on.
class Unescaper {
  public:
    Unescaper(std::string& out, std::string_view text, Escapes escapes)
        : out_(out), text_(text), escapes_(escapes), string_start_(out.size()) {}

    void run() {
        for (size_t at = 0; (at = is_json_ ? skip_plain_json(at) : find_syntax(at)) < text_.size();) {
            size_t end = at;
            while (end < text_.size() && text_[end] == '\\') ++end;
            if (end < text_.size() && text_[end] == '"') {
                pass_quote(at, end);
                at = end + 1;
            } else if (end > at) {
                at = pass_escape(at, end);
            } else {
                if (at > 0 && analysis::is_json_closer(text_[at - 1])) widest_ = own_width_;
                ++at;
            }
        }
        end_string(text_.size());
        copy_to(text_.size());
    }

  private:
    /// Returns the place of the next backslash. JSON is mostly quotes, which before that need only be
    /// counted.
    size_t skip_plain_json(size_t at) {
        if (at == text_.size() || text_[at] == '\\') return at;
        const size_t end = std::min(text_.find('\\', at), text_.size());
        std::string_view plain = text_.substr(at, end - at);
        if (const size_t quote = plain.find('"'); quote != npos) {
            end_string(at + quote);
            string_start_ = out_.size() + (at + plain.rfind('"') - copied_);
        }
        if (end == text_.size()) return end;
        if (plain.find('\n') != npos) {
            plain.remove_prefix(plain.rfind('\n'));
            widest_ = own_width_;
        }
        if (const size_t quotes = count_byte(plain, '"'); quotes > 0)
            widest_ = (widest_ > 0) == (quotes % 2 == 0) ? 1 : own_width_;
        return end;
    }

    /// Outside JSON: the next backslash or double quote, or what else may end a value.
    size_t find_syntax(size_t at) const {
        const auto is_syntax = [](auto bytes) {
            return (bytes == '\\') | (bytes == '"') | (bytes == '\'') | (bytes == '\t');
        };
        for (; at + sizeof(ByteVector) <= text_.size(); at += sizeof(ByteVector)) {
            if (const uint64_t found = top_bits(is_syntax(load<ByteVector>(&text_[at]))); found != 0)
                return at + std::countr_zero(found);
        }
        while (at < text_.size() && is_syntax(text_[at]) == 0) ++at;
        return at;
    }

    /// Backslashes lie from `at` to the quote.
    void pass_quote(size_t at, size_t quote) {
        end_string(at);
        const size_t count = quote - at;
        if (count > 0 && has_own_escapes()) {
            write_backslashes(at, count);
            if (count % 2 == 1) {
                out_ += analysis::marks::escaped;
                copied_ = quote;
            }
        }
        string_start_ = out_.size() + (quote - copied_);
        const size_t width = lowest_bit((escapes_ == Escapes::sql ? count | 1 : count) + 1);
        if (is_json_ && (width == 1 || widest_ == 0)) {
            widest_ = widest_ == 0 ? 1 : own_width_;
        } else if (starts_json(at, quote)) {
            widest_ = width;
        } else if (ends_cell(quote)) {
            widest_ = 0;
        } else if (at == 0 || text_[at - 1] != '"') {  // A table doubles each quote.
            widest_ = std::min(widest_, width);
        }
    }

    /// Whether the quote opens the first name of an object, or the first string of a list that fills a value.
    bool starts_json(size_t at, size_t quote) const {
        std::string_view before = text_.substr(0, at);
        for (size_t size = npos; size != before.size();) {
            size = before.size();
            if (size > 0 && is_space(before.back())) before.remove_suffix(1);
            if (before.ends_with("\\n") || before.ends_with("\\r") || before.ends_with("\\t"))
                before = before.substr(0, before.find_last_not_of('\\', before.size() - 2) + 1);
        }
        if (before.ends_with('[')) {
            before.remove_suffix(1);
            return before.empty() || std::string_view("\"'\t[").find(before.back()) != npos;
        }
        if (!before.ends_with('{')) return false;
        const size_t name_end = text_.find('"', text_.find_first_not_of('"', quote));
        const size_t next = text_.find_first_not_of("\" ", name_end);
        return next != npos && text_[next] == ':';
    }

    /// Whether the quote closes a table's cell that holds JSON.
    bool ends_cell(size_t quote) const {
        return escapes_ == Escapes::none && quote >= 2 && analysis::is_json_closer(text_[quote - 1]) &&
               text_.substr(quote + 1, 1) != "\"" && has_doubled_quotes_;
    }

    /// Backslashes lie from `at` to `end`. Returns where to go on.
    size_t pass_escape(size_t at, size_t end) {
        const size_t width = lowest_bit(end - at);
        size_t next = end;
        const int character = width <= widest_ ? read_escape(next, width) : -1;
        if (character < 0) {
            if (has_own_escapes()) write_backslashes(at, end - at);
            return end;
        }
        if (has_own_escapes()) write_backslashes(at, end - at - width);
        copy_to(end - width);
        copied_ = next;
        has_escaped_byte_ |= character >= 0x80 && character < 0xC0;
        if (character >= ' ' && character != '"' && character != '\\') {
            append_character(out_, character);
        } else {
            (out_ += analysis::marks::escaped) += character == '\n' ? ' ' : static_cast<char>(character);
        }
        return next;
    }

    /// The character that the letter at `at` stands for, or else -1. It steps past the escape.
    int read_escape(size_t& at, size_t width) const {
        constexpr std::string_view meanings = "\n\r\t/\b\f";
        const bool is_sql = escapes_ == Escapes::sql && width == 1;
        const std::string_view letters = is_sql ? "nrt" : "nrt/bf";
        if (const size_t letter = at < text_.size() ? letters.find(text_[at]) : npos; letter != npos) {
            ++at;
            return meanings[letter];
        }
        const std::optional<int> unit = is_sql ? std::nullopt : code_unit_at(text_, at);
        if (!unit) return -1;
        at += code_unit_size;
        if (U16_IS_LEAD(*unit) && text_.substr(at, width).find_first_not_of('\\') == npos) {
            if (const int next = code_unit_at(text_, at + width).value_or(0); U16_IS_TRAIL(next)) {
                at += width + code_unit_size;
                return U16_GET_SUPPLEMENTARY(*unit, next);
            }
        }
        return U16_IS_SURROGATE(*unit) ? 0xFFFD : *unit;
    }

    bool has_own_escapes() const { return escapes_ != Escapes::none && widest_ > 0; }

    /// Each pair of those at `at` stands for one. An odd one is left.
    void write_backslashes(size_t at, size_t count) {
        copy_to(at);
        for (; count >= 2; count -= 2, copied_ += 2) (out_ += analysis::marks::escaped) += '\\';
    }

    void end_string(size_t at) {
        if (!std::exchange(has_escaped_byte_, false)) return;
        copy_to(at);
        join_escaped_bytes(out_, string_start_);
    }

    void copy_to(size_t at) {
        out_ += text_.substr(copied_, at - copied_);
        copied_ = at;
    }

    std::string& out_;
    const std::string_view text_;
    const Escapes escapes_;
    const bool is_json_ = escapes_ == Escapes::json || escapes_ == Escapes::cut_json;
    const bool has_doubled_quotes_ = escapes_ == Escapes::none && text_.find("{\"\"") != npos;
    /// That of the escapes which may come anywhere.
    const size_t own_width_ = escapes_ == Escapes::sql || escapes_ == Escapes::cut_json ? 1 : 0;
    /// That of the innermost string that is open; 0 where a backslash is only a backslash.
    size_t widest_ = own_width_;
    size_t copied_ = 0;
    /// Where the last quote lies in `out_`.
    size_t string_start_;
    bool has_escaped_byte_ = false;
};

/// Whether the bytes of one character at `at` are as likely the end of a word in Latin-1 and the marks after
/// it, as in "café »" with a space that does not break.
bool may_be_latin1(std::string_view bytes, size_t at, size_t end) {
    constexpr std::string_view marks = "\xA0\xAB\xAD\xAE\xB0\xB2\xB4\xBB";
    const auto lead = static_cast<unsigned char>(bytes[at]);
    const bool is_vietnamese = bytes.substr(at).starts_with("\xE1\xBB");
    return at > 0 && is_letter(bytes[at - 1]) && lead > 0xC6 && !is_vietnamese &&
           bytes.substr(at + 1, end - at - 1).find_first_not_of(marks) == npos;
}

}  // namespace

void append_unescaped(std::string& out, std::string_view text, Escapes escapes) {
    Unescaper(out, text, escapes).run();
}

std::string unescaped(std::string_view text, Escapes escapes) {
    if (text.find('\\') == npos) return std::string(text);
    std::string out;
    append_unescaped(out, text, escapes);
    return analysis::without_marks(out);
}

void join_escaped_bytes(std::string& text, size_t start) {
    std::string bytes;
    for (size_t at = start; at < text.size();) {
        const size_t begin = at;
        const int character = next_character(text, at);
        if (character >= 0 && character <= 0xFF) {
            bytes += static_cast<char>(character);
        } else if (text.compare(begin, at - begin, analysis::marks::escaped) == 0) {
            bytes += analysis::marks::escaped;
        } else {
            return;
        }
    }
    if (!extract::is_utf8(bytes)) return;
    for (size_t at = 0; at < bytes.size();) {
        const size_t begin = at;
        if (next_character(bytes, at) < 0x80 || may_be_latin1(bytes, begin, at) ||
            bytes.compare(begin, at - begin, analysis::marks::escaped) == 0)
            continue;
        text.replace(start, npos, bytes);
        return;
    }
}

}  // namespace windrow::formats
