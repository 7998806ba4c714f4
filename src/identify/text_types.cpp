#include "identify/text_types.h"

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "base/ascii.h"
#include "identify/file_types.h"
#include "identify/mail_syntax.h"

namespace windrow {
namespace {

constexpr size_t npos = std::string_view::npos;

bool starts_with_any_case(std::string_view text, std::string_view start) {
    return equal_ignoring_case(text.substr(0, start.size()), start);
}

/// The name of the tag that `text` starts with; else empty.
std::string tag_name(std::string_view text) {
    if (!text.starts_with('<')) return {};
    const auto* end = std::find_if_not(text.begin() + 1, text.end(), is_alphanumeric);
    if (end == text.end() || !(is_space(*end) || *end == '>' || *end == '/')) return {};
    return to_lower(std::string_view(text.begin() + 1, end));
}

bool declares_namespace(std::string_view text) {
    if (text.size() < 2 || text[0] != '<' || !is_letter(text[1])) return false;
    const std::string_view tag = text.substr(0, text.find('>'));
    const size_t at = tag.find("xmlns");
    return at != npos && is_space(tag[at - 1]);
}

std::string_view markup_type(std::string_view text) {
    // XML vocabularies share some of these, so XML needs an html root. Source code can start with <script>.
    constexpr auto first_tags = std::to_array<std::string_view>(
        {"head", "body", "title", "meta", "link", "base", "div", "p", "table",  "center",
         "font", "span", "h1",    "h2",   "h3",   "br",   "a",   "b", "iframe", "frameset"});
    bool is_xml = false;
    while (true) {
        text = trim(text);
        if (starts_with_any_case(text, "<!doctype html")) return is_xml ? types::xhtml : types::html;
        const std::string_view closer = text.starts_with("<!--") ? "-->" : ">";
        if (!text.starts_with("<!") && !text.starts_with("<?xml")) break;
        is_xml |= text[1] == '?';
        const size_t end = text.find(closer);
        if (end == npos) return is_xml ? types::xml : types::text;
        text.remove_prefix(end + closer.size());
    }
    const std::string name = tag_name(text);
    if (name == "html") return is_xml ? types::xhtml : types::html;
    if (name == "plist") return types::plist;
    if (is_xml) return types::xml;
    if (std::find(first_tags.begin(), first_tags.end(), name) != first_tags.end()) return types::html;
    return declares_namespace(text) ? types::xml : types::text;
}

/// The size of the JSON string, number or word that `text` starts with; 0 if there is none.
size_t json_scalar_size(std::string_view text) {
    if (text[0] == '"') {
        size_t at = 1;
        for (; at < text.size() && text[at] != '"'; at += text[at] == '\\' ? 2 : 1) {
            if (text[at] == '\n') return 0;
        }
        return std::min(at + 1, text.size());
    }
    for (const std::string_view word : {"true", "false", "null", "NaN"}) {
        if (text.starts_with(word)) return word.size();
    }
    if (!is_digit(text[0]) && text[0] != '-') return 0;
    return std::min(text.find_first_not_of("0123456789+-.eE"), text.size());
}

/// Follows JSON's grammar for a few dozen tokens, which no log line or prose in brackets survives.
std::string_view json_type(std::string_view text) {
    constexpr int enough_tokens = 48;
    const std::string_view whole = text;
    std::string open;
    char last = 0;  // The last punctuation, 'k' for a key or 'v' for a value.
    for (int tokens = 0; tokens < enough_tokens && !(text = trim(text)).empty(); ++tokens) {
        const char c = text[0];
        const bool wants_key = open.ends_with('{') && (last == '{' || last == ',');
        const bool wants_value = !wants_key && last != 'k' && (last != 'v' || open.empty());
        size_t size = 1;
        if (c == '{' || c == '[') {
            if (!wants_value) return types::text;
            open += last = c;
        } else if (c == '}' || c == ']') {
            if (!open.ends_with(c == '}' ? '{' : '[') || last == 'k' || last == ':') return types::text;
            open.pop_back();
            last = 'v';
        } else if (c == ',' || c == ':') {
            if (open.empty() || last != (c == ',' ? 'v' : 'k')) return types::text;
            last = c;
        } else {
            size = json_scalar_size(text);
            if (size == 0 || open.empty() || !(wants_key ? c == '"' : wants_value)) return types::text;
            last = wants_key ? 'k' : 'v';
        }
        text.remove_prefix(size);
    }
    std::string_view rest = whole;
    const std::string_view line = trim(take_line(rest, '\n'));
    const bool has_more_values =
        line.ends_with(whole[0] == '{' ? '}' : ']') && trim(rest).starts_with(whole[0]);
    return has_more_values ? types::json_lines : types::json;
}

/// Whether the first rows have the same number of cells. Prose puts a space after its commas, and source code
/// starts its lines with tabs.
bool is_table(std::string_view text, char separator) {
    constexpr size_t reach = 4096;
    constexpr size_t enough_rows = 8;
    text = text.substr(0, reach);
    if (text.substr(0, text.find('\n')).find(separator) == npos) return false;
    size_t rows = 0;
    size_t width = 0;
    size_t separators = 0;
    bool quoted = false;
    for (size_t at = 0; at < text.size() && rows < enough_rows; ++at) {
        quoted ^= text[at] == '"';
        if (quoted) continue;
        if (text[at] == separator) {
            const bool ends_phrase =
                (separators == 0 || separator == ';') && text.substr(at + 1, 1).find_first_of("\r\n") == 0;
            if (rows == 0 && (at == 0 || ends_phrase || text.substr(at + 1).starts_with(' '))) return false;
            ++separators;
        } else if (text[at] == '\n') {
            if (rows++ == 0) width = separators;
            if (std::exchange(separators, 0) != width || width == 0) return false;
        }
    }
    return rows >= (width == 1 ? 4 : 3);
}

}  // namespace

std::string_view type_of_text(std::string_view head) {
    const std::string_view text = head.substr(std::min(head.find_first_not_of(" \t\r\n"), head.size()));
    if (text.starts_with('<')) return markup_type(text);
    if (text.starts_with('{') || text.starts_with('[')) return json_type(text);
    if (starts_with_any_case(text, "begin:vcard")) return types::vcard;
    if (starts_with_any_case(text, "begin:vcalendar")) return types::calendar;
    if (is_table(head, '\t')) return types::tsv;
    return is_table(head, ',') || is_table(head, ';') ? types::csv : types::text;
}

}  // namespace windrow
