#include "extract/identify/text_types.h"

#include <algorithm>
#include <array>
#include <string>

#include "analysis/records/encoded_values.h"
#include "analysis/records/json_value.h"
#include "analysis/records/rows.h"
#include "base/ascii.h"
#include "extract/identify/file_types.h"
#include "extract/identify/html_syntax.h"
#include "extract/identify/mail_syntax.h"
#include "extract/identify/xml_syntax.h"

namespace windrow::extract {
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
    return declares_namespace(text) || starts_as_xml(text) ? types::xml : types::text;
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
std::string_view json_type(std::string_view text, size_t enough_tokens = 48) {
    const std::string_view whole = text;
    std::string open;
    char last = 0;  // The last punctuation, 'k' for a key or 'v' for a value.
    for (size_t tokens = 0; tokens < enough_tokens && !(text = trim(text)).empty(); ++tokens) {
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

bool starts_with_member(std::string_view text) {
    if (!text.starts_with('{') || !(text = trim(text.substr(1))).starts_with('"')) return false;
    const size_t key = json_scalar_size(text);
    return key > 0 && trim(text.substr(key)).starts_with(':');
}

/// For records of JSON with a broken one among the first. Empty for other text.
std::string_view broken_json_type(std::string_view text) {
    if (text.starts_with('[')) return starts_with_member(trim(text.substr(1))) ? types::json : "";
    if (!starts_with_member(text)) return {};
    size_t lines = 0;
    size_t objects = 0;
    for (; !(text = trim(text)).empty(); ++lines) {
        const std::string_view line = trim(take_line(text, '\n'));
        objects += starts_with_member(line) && line.ends_with('}') ? 1 : 0;
    }
    return 2 * objects > lines ? types::json_lines : "";
}

/// Dumps often start with a banner or a title.
bool has_line_near_start(std::string_view text, bool (*starts_here)(std::string_view)) {
    constexpr int most_titles = 5;
    for (int line = 0; line <= most_titles && !(text = trim(text)).empty(); ++line) {
        if (starts_here(text)) return true;
        take_line(text, '\n');
    }
    return false;
}

bool starts_json_lines(std::string_view text) {
    return text.starts_with("{\"") && json_type(text) == types::json_lines;
}

bool starts_sql_dump(std::string_view text) {
    constexpr auto banners = std::to_array<std::string_view>({"-- MySQL dump", "-- MariaDB dump",
                                                              "-- phpMyAdmin SQL", "-- PostgreSQL database",
                                                              "-- Adminer ", "INSERT INTO ", "/*!40101 "});
    return std::ranges::any_of(banners, [&](std::string_view banner) { return text.starts_with(banner); });
}

/// Whether the first thing after any comments is a statement with which dumps start.
bool starts_as_sql(std::string_view text) {
    constexpr auto openings = std::to_array<std::string_view>(
        {"insert into ", "insert ignore ", "insert or ", "insert [", "replace into ", "create table ",
         "create database ", "create schema ", "drop table ", "drop database ", "lock tables ", "use ",
         "set ", "copy ", "pragma ", "begin", "start transaction"});
    while (text.starts_with("--") || text.starts_with('#') || text.starts_with("/*") ||
           text.starts_with(';')) {
        const std::string_view closer = text[0] == '/' ? "*/" : "\n";
        const size_t end = text.find(closer);
        if (end == npos) return false;
        text = trim(text.substr(end + closer.size()));
    }
    const auto opens = [&](std::string_view opening) { return starts_with_any_case(text, opening); };
    if (std::ranges::none_of(openings, opens)) return false;
    // Prose starts with some of those words too.
    const std::string lower = to_lower(text);
    const auto has = [&](std::string_view words) { return lower.find(words) != npos; };
    return has("from stdin;") || (has("create table ") && has(");")) ||
           ((has("insert ") || has("replace into ")) &&
            (has("values (") || has("values(") || has("values\n") || has("values\r")));
}

bool is_json_below_title(std::string_view head) {
    std::string_view value = analysis::find_lone_json(head);
    // A page of prose may end with a short example.
    if (2 * value.size() <= head.size() || value.find('"') == npos) return false;
    // The head may end within a word such as "null".
    while (is_letter(value.back())) value.remove_suffix(1);
    // A log may quote a value that is cut short, so all of it must fit.
    return json_type(value, SIZE_MAX) == types::json;
}

/// Whether the text is statements of JavaScript that only assign JSON or pass it to a function.
bool is_json_in_script(std::string_view text) {
    bool has_string = false;
    while (!(text = trim(text)).empty()) {
        const size_t prefix = analysis::script_prefix_size(text);
        // The head may end within a prefix.
        if (prefix == 0) return has_string && text.find_first_of("\n;({") == npos;
        text.remove_prefix(prefix);
        std::string_view value = text.substr(0, analysis::json_container_size(text));
        text.remove_prefix(std::min(text.find_first_not_of("); ", value.size()), text.size()));
        while (is_letter(value.back())) value.remove_suffix(1);
        if (json_type(value, SIZE_MAX) == types::text) return false;
        has_string |= value.find('"') != npos;
    }
    return has_string;
}

std::string_view dump_type(std::string_view head) {
    if (starts_as_sql(trim(head)) || has_line_near_start(head, starts_sql_dump)) return sql_type;
    if (has_line_near_start(head, starts_json_lines)) return types::json_lines;
    if (is_json_in_script(head) || is_json_below_title(head)) return types::json;
    const analysis::TableShape shape = analysis::find_table_shape(head);
    const size_t rows_needed = shape.has_quoted_break                       ? 2
                               : shape.columns == 2 || shape.title_rows > 0 ? 4
                                                                            : 3;
    if (shape.even_rows < rows_needed) return types::text;
    return shape.separator == '\t' ? types::tsv : types::csv;
}

}  // namespace

std::string_view type_of_text(std::string_view head) {
    const std::string_view text = head.substr(std::min(head.find_first_not_of(" \t\r\n"), head.size()));
    if (is_html_fragment(text)) return types::html;
    if (text.starts_with('<')) return markup_type(text);
    if (text.starts_with('{') || text.starts_with('[')) {
        if (const std::string_view type = json_type(text); type != types::text) return type;
        if (const std::string_view type = broken_json_type(text); !type.empty()) return type;
    }
    if (starts_with_any_case(text, "begin:vcard")) return types::vcard;
    if (starts_with_any_case(text, "begin:vcalendar")) return types::calendar;
    const size_t first_return = head.find('\r');
    if (first_return == npos || head.substr(first_return).starts_with("\r\n")) return dump_type(head);
    std::string lines(head);
    std::ranges::replace(lines, '\r', '\n');
    return dump_type(lines);
}

bool is_stored_as_written(std::string_view type, std::string_view text) {
    if (type == types::json_lines) {
        return text.find('\\') == npos && analysis::find_base64_block(text) == npos &&
               !analysis::may_hold_text_runs(text) && !analysis::mentions_base64(text);
    }
    if (type == types::csv || type == types::tsv) return text.find('"') == npos;
    return type == types::text;
}

}  // namespace windrow::extract
