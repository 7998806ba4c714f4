#include "formats/sdk/loose_html.h"

#include <algorithm>
#include <unordered_set>

#include "base/ascii.h"
#include "formats/builtin/text/html.h"
#include "formats/sdk/text_sink.h"

namespace windrow::formats {
namespace {

std::string_view leading_name(std::string_view text) {
    const auto is_in_name = [](char c) { return is_alphanumeric(c) || c == '-'; };
    return {text.begin(), std::ranges::find_if_not(text, is_in_name)};
}

bool is_common_element(std::string_view name) {
    static const std::unordered_set<std::string_view> names = {
        "a",     "b",  "blockquote", "body",  "br", "center", "code", "div",    "em",     "font",      "h1",
        "h2",    "h3", "h4",         "h5",    "h6", "head",   "hr",   "html",   "i",      "html-blob", "img",
        "li",    "ol", "p",          "pre",   "s",  "small",  "span", "strike", "strong", "sub",       "sup",
        "table", "td", "tbody",      "thead", "th", "tr",     "u",    "ul",     "wbr"};
    return names.contains(to_lower(name));
}

/// The size of the tag that starts `text`, or 0.
size_t tag_size(std::string_view text) {
    const size_t start = text.starts_with("</") ? 2 : 1;
    const std::string_view name = leading_name(text.substr(start));
    if (!is_common_element(name)) return 0;
    const size_t end = text.find_first_of("<>", start);
    if (end == std::string_view::npos || text[end] != '>') return 0;
    const std::string_view rest = text.substr(0, end).substr(start + name.size());
    const std::string_view attributes = trim(rest);
    if (attributes.empty() || attributes == "/") return end + 1;
    // An open quote would swallow the text after the tag.
    char quote = 0;
    for (size_t at = 1; at < attributes.size(); ++at) {
        if (attributes[at] == quote) {
            quote = 0;
        } else if (quote == 0 && (attributes[at] == '"' || attributes[at] == '\'')) {
            quote = attributes[at];
        }
    }
    const bool is_attribute = attributes.substr(leading_name(attributes).size()).starts_with('=');
    return is_space(rest[0]) && is_attribute && quote == 0 ? end + 1 : 0;
}

/// The size of the character reference that starts `text`, or 0.
size_t reference_size(std::string_view text) {
    const size_t start = text.starts_with("&#") ? 2 : 1;
    const size_t end = start + leading_name(text.substr(start)).size();
    return end > start && text.substr(end).starts_with(';') ? end + 1 : 0;
}

}  // namespace

std::string text_of_loose_html(std::string_view field, FoundFiles* files) {
    std::string html;
    bool has_markup = false;
    for (size_t at = 0; at < field.size();) {
        const std::string_view rest = field.substr(at);
        const char c = rest[0];
        size_t markup = c == '<' ? tag_size(rest) : c == '&' ? reference_size(rest) : 0;
        if (files == nullptr && rest.substr(0, markup).find("data:") != std::string_view::npos) markup = 0;
        const std::string_view piece = rest.substr(0, std::max<size_t>(markup, 1));
        html += piece == "<" ? "&lt;" : piece == "&" ? "&amp;" : piece == "\n" ? "<br>" : piece;
        has_markup |= markup > 0;
        at += piece.size();
    }
    if (!has_markup) return std::string(field);
    TextSink text;
    FoundFiles copies_of_text;
    HtmlReader reader(text, files != nullptr ? *files : copies_of_text, "utf-8", HtmlReader::Role::part);
    reader.feed(html);
    reader.finish();
    return std::move(text.lines);
}

}  // namespace windrow::formats
