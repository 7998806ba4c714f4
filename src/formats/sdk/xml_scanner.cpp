#include "formats/sdk/xml_scanner.h"

#include <unicode/utf16.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "analysis/records/encoded_values.h"
#include "base/ascii.h"
#include "base/parsing.h"
#include "base/simd.h"
#include "base/utf8.h"
#include "formats/builtin/text/html_entities.h"
#include "formats/sdk/encoded_files.h"

namespace windrow::formats {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr auto is_control = [](auto c) { return (c >= 0) & (c < ' ') & (c != '\n') & (c != '\t'); };

constexpr bool is_name_start(char c) {
    return is_letter(c) || !is_ascii(c) || c == '_';
}

size_t name_end(std::string_view text, size_t at) {
    static constexpr auto is_in_name = [] {
        std::array<bool, 256> table{};
        for (size_t byte = 0; byte < table.size(); ++byte) {
            const auto c = static_cast<char>(byte);
            table[byte] = is_name_start(c) || is_digit(c) || c == ':' || c == '-' || c == '.';
        }
        return table;
    }();
    while (at < text.size() && is_in_name[static_cast<uint8_t>(text[at])]) ++at;
    return at;
}

/// The quote that closes the value which opens at `open`, or npos. One within a word does not.
size_t find_closing_quote(std::string_view text, size_t open) {
    for (size_t at = open; (at = text.find(text[open], at + 1)) < text.size() - 1;) {
        const char next = text[at + 1];
        if (is_space(next) || next == '>' || next == '/' || next == '?') return at;
        const std::string_view after_name = text.substr(name_end(text, at + 1));
        if (after_name.starts_with("=\"") || after_name.starts_with("='")) return at;
    }
    return npos;
}

/// Whether a piece from the middle of a text has only digits of base64, in long lines.
bool may_lie_in_base64(std::string_view sample) {
    const auto digits =
        std::ranges::count_if(sample, [](char c) { return analysis::is_base64_digit(c) != 0; });
    size_t lines = 0;
    for (size_t at = 1; at < sample.size(); ++at)
        lines += is_space(sample[at]) && !is_space(sample[at - 1]) ? 1 : 0;
    constexpr size_t shortest_line = 32;
    return 2 * static_cast<size_t>(digits) > sample.size() && lines * shortest_line < sample.size();
}

/// The number in the reference that starts `text`, which loses it; else 0.
uint32_t take_numbered_reference(std::string_view& text) {
    if (!take_prefix(text, "&#")) return 0;
    const bool is_hex = take_prefix(text, "x") || take_prefix(text, "X");
    uint32_t number = 0;
    text = {std::from_chars(text.begin(), text.end(), number, is_hex ? 16 : 10).ptr, text.end()};
    return take_prefix(text, ";") ? number : 0;
}

/// Drops the CR of each line end, and makes a space of any other control character.
void append_printable(std::string& out, std::string_view text) {
    if (!has_byte(text, is_control)) {
        out += text;
        return;
    }
    for (const char c : text) {
        if (c != '\r') out += is_control(static_cast<signed char>(c)) != 0 ? ' ' : c;
    }
}

}  // namespace

size_t append_surrogate_pair(std::string& out, std::string_view text) {
    std::string_view rest = text;
    const uint32_t lead = take_numbered_reference(rest);
    const uint32_t trail = U16_IS_LEAD(lead) ? take_numbered_reference(rest) : 0;
    if (!U16_IS_TRAIL(trail)) return 0;
    append_character(out, U16_GET_SUPPLEMENTARY(lead, trail));
    return text.size() - rest.size();
}

void XmlScanner::feed(std::string_view utf8) {
    held_ += utf8;
    if (held_.size() >= wanted_) scan(false);
}

void XmlScanner::finish() {
    scan(true);
    while (!open_.empty()) close(std::string(open_.back()));
}

void XmlScanner::scan(bool is_last) {
    std::string_view rest = held_;
    next_break_ = held_.find('\n');
    while (!rest.empty()) {
        const bool is_too_long = rest.size() >= longest_encoded_value;
        size_t size = 0;
        for (const bool must_end : {is_last, true}) {
            size = rest[0] == '<' ? scan_markup(rest, must_end) : scan_text(rest, must_end);
            if (size > 0 || !is_too_long) break;
            has_cut_value_ = true;
        }
        if (size == 0) break;
        rest.remove_prefix(size);
    }
    held_.erase(0, held_.size() - rest.size());
    wanted_ = std::min(2 * held_.size(), longest_encoded_value);
}

size_t XmlScanner::scan_text(std::string_view rest, bool must_end) {
    constexpr size_t longest_held = size_t{1} << 20;
    constexpr size_t sample_size = 1024;
    size_t size = rest.find('<', 1);
    if (size == npos && !must_end) {
        if (rest.size() < longest_held) return 0;
        const std::string_view tail = rest.substr(rest.size() - sample_size);
        if (may_lie_in_base64(tail)) return 0;
        // The cut must not fall within a reference.
        size = rest.size() - sample_size + std::min(tail.find_last_of("& \n"), sample_size);
    }
    const std::string_view source = rest.substr(0, size);
    pass(source);
    if (is_in_doctype_ && source.find_first_not_of("]> \t\r\n") == npos) {
        remark({});
        return source.size();
    }
    const bool is_plain = !has_byte(source, [](auto c) { return is_control(c) | (c == '&'); });
    decoded_.clear();
    if (!is_plain) append_decoded(decoded_, source);
    text(is_plain ? source : decoded_);
    return source.size();
}

size_t XmlScanner::scan_markup(std::string_view rest, bool must_end) {
    constexpr std::string_view cdata = "<![CDATA[";
    if (rest.size() < cdata.size() && !must_end) return 0;
    if (rest.size() < 2 || (rest[1] != '!' && rest[1] != '?')) return scan_tag(rest, must_end);
    if (rest.starts_with("<!--")) return scan_section(rest, "<!--", "-->", must_end);
    if (rest.starts_with(cdata)) return scan_section(rest, cdata, "]]>", must_end);
    return rest[1] == '?' ? scan_section(rest, "<?", "?>", must_end) : scan_declaration(rest, must_end);
}

size_t XmlScanner::scan_section(std::string_view rest, std::string_view opener, std::string_view closer,
                                bool must_end) {
    const size_t found = find_bytes(rest, closer, opener.size());
    if (found == npos && !must_end) return 0;
    const std::string_view inside = rest.substr(0, found).substr(opener.size());
    const std::string_view source = rest.substr(0, found == npos ? npos : found + closer.size());
    pass(source);
    decoded_.clear();
    if (closer == "]]>") {
        append_printable(decoded_, inside);
        text(decoded_);
        return source.size();
    }
    // Editors keep comments and deleted text in instructions, but those of XML itself say nothing.
    if (closer == "-->" || !inside.starts_with("xml") || inside.find('<') != npos)
        append_decoded(decoded_, inside);
    remark(decoded_);
    return source.size();
}

size_t XmlScanner::scan_declaration(std::string_view rest, bool must_end) {
    const bool is_doctype = equal_ignoring_case(rest.substr(0, 9), "<!DOCTYPE");
    const std::string_view keyword = rest.substr(2, name_end(rest, 2) - 2);
    const bool is_known = keyword == "ENTITY" || keyword == "ELEMENT" || keyword == "ATTLIST";
    if (!is_doctype && !(is_in_doctype_ && is_known)) return scan_text(rest, must_end);
    std::string_view value;
    size_t at = 1;
    for (; (at = rest.find_first_of("\"'<>[", at)) != npos && (rest[at] == '"' || rest[at] == '\''); ++at) {
        const size_t quote = std::exchange(at, rest.find(rest[at], at + 1));
        if (at == npos) break;
        if (value.data() == nullptr) value = rest.substr(quote + 1, at - quote - 1);
    }
    if (at == npos) return must_end ? scan_section(rest, "<!", "-->", true) : 0;
    const std::string_view source = rest.substr(0, rest[at] == '<' ? at : at + 1);
    pass(source);
    is_in_doctype_ = true;
    decoded_.clear();
    if (keyword == "ENTITY" && value.data() != nullptr) {
        // More than one word is a parameter entity, or an external one.
        const std::string_view name = trim({keyword.end(), value.begin() - 1});
        if (std::ranges::none_of(name, is_space)) {
            append_decoded(decoded_, value);
            entities_.declare(name, value);
        }
    }
    remark(decoded_);
    return source.size();
}

size_t XmlScanner::scan_tag(std::string_view rest, bool must_end) {
    const bool closes = rest.starts_with("</");
    const size_t start = closes ? 2 : 1;
    if (start >= rest.size() || !is_name_start(rest[start])) return scan_text(rest, must_end);
    std::string_view name = rest.substr(start, name_end(rest, start) - start);
    const size_t stop = scan_attributes(rest, start + name.size());
    if (stop == rest.size() && !must_end) return 0;
    const bool is_closed = stop < rest.size() && rest[stop] == '>';
    const auto is_named = [](const Attribute& attribute) { return !attribute.name.empty(); };
    // As in "<ann@example.org>" and "a <b and c".
    if (std::ranges::none_of(attributes_, is_named) && (!is_closed || !attributes_.empty()))
        return scan_text(rest, must_end);
    const std::string_view source = rest.substr(0, is_closed ? stop + 1 : stop);
    pass(source);
    if (const auto* colon = std::ranges::find(name, ':'); colon != name.end()) name = {colon + 1, name.end()};
    if (closes && attributes_.empty()) {
        close(name);
    } else {
        open(name, closes || source.ends_with("/>"));
    }
    return source.size();
}

/// Returns the place of the bracket that ends the tag or starts the next, or else the size of `rest`.
size_t XmlScanner::scan_attributes(std::string_view rest, size_t at) {
    // This bounds the memory for a tag of countless words, whose rest is then text.
    constexpr size_t most_attributes = 4096;
    attributes_.clear();
    while ((at = skip_spaces(rest, at)) < rest.size() && rest[at] != '>' && rest[at] != '<') {
        if (rest.substr(at, 2) == "/>") return at + 1;
        if (attributes_.size() == most_attributes) break;
        Attribute& attribute = attributes_.emplace_back();
        const size_t end = name_end(rest, at);
        if (const size_t sign = skip_spaces(rest, end); end > at && rest.substr(sign, 1) == "=") {
            attribute.name = rest.substr(at, end - at);
            at = skip_spaces(rest, sign + 1);
        }
        const bool is_quoted = !attribute.name.empty() && rest.substr(at, 1).find_first_of("\"'") == 0;
        const size_t begin = is_quoted ? at + 1 : at;
        at = std::min(is_quoted ? find_closing_quote(rest, at) : rest.find_first_of(" \t\r\n<>", at),
                      rest.size());
        if (!is_quoted && at > begin && rest.substr(at - 1, 2) == "/>") --at;
        append_decoded(attribute.value, rest.substr(begin, at - begin));
        if (is_quoted && at < rest.size()) ++at;
    }
    return at;
}

void XmlScanner::open(std::string_view name, bool is_empty) {
    constexpr size_t deepest = 4096;
    is_in_doctype_ = false;
    start(name, attributes_);
    if (is_empty || open_.size() == deepest) return end(name);
    open_.emplace_back(name);
}

void XmlScanner::close(std::string_view name) {
    // An end tag also ends this many elements that lack their own.
    constexpr size_t most_unclosed = 16;
    for (size_t count = 1; count <= std::min(open_.size(), most_unclosed); ++count) {
        if (open_[open_.size() - count] != name) continue;
        for (; count > 0; --count) {
            end(open_.back());
            open_.pop_back();
        }
        return;
    }
    remark({});
}

void XmlScanner::pass(std::string_view source) {
    const auto end = static_cast<size_t>(source.end() - held_.data());
    for (; next_break_ < end; next_break_ = held_.find('\n', next_break_ + 1)) ++line_;
}

void XmlScanner::append_decoded(std::string& out, std::string_view source) const {
    // A longer entity is reported where it is declared, so that repeating it multiplies nothing.
    constexpr size_t longest_replacement = 256;
    for (size_t at = 0; (at = source.find('&')) != npos;) {
        append_printable(out, source.substr(0, at));
        source.remove_prefix(at);
        const size_t start = out.size();
        size_t size = append_surrogate_pair(out, source);
        if (size == 0) {
            const std::string_view near = source.substr(0, longest_replacement);
            size = name_end(near, near.starts_with("&#") ? 2 : 1);
            size += near.substr(size).starts_with(';') ? 1 : 0;
            std::string expanded;
            size_t budget = longest_replacement;
            if (!entities_.empty()) entities_.append_expanded(expanded, source.substr(0, size), budget);
            // Feeds and DTDs that are not loaded mostly use HTML's names. "?a&copy=1" has none.
            if (source[size - 1] != ';' && !near.starts_with("&#")) {
                out += source.substr(0, size);
            } else {
                append_without_references(out, entities_.empty() ? source.substr(0, size) : expanded, true);
            }
        }
        for (char& c : std::span(out).subspan(start)) c = static_cast<unsigned char>(c) < ' ' ? ' ' : c;
        source.remove_prefix(size);
    }
    append_printable(out, source);
}

}  // namespace windrow::formats
