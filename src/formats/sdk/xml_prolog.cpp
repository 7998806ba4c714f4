#include "formats/sdk/xml_prolog.h"

#include <algorithm>

#include "base/ascii.h"
#include "extract/charset/charset.h"

namespace windrow::formats {
namespace {

constexpr size_t npos = std::string_view::npos;

/// Just past the first `closer` after `at`, or the end.
size_t skip_past(std::string_view text, size_t at, std::string_view closer) {
    const size_t found = text.find(closer, at + 1);
    return found == npos ? text.size() : found + closer.size();
}

/// Just past the comment, instruction or CDATA section that starts at `at`, or else that one byte.
size_t skip_section(std::string_view text, size_t at) {
    const std::string_view rest = text.substr(at);
    if (rest.starts_with("<!--")) return skip_past(text, at, "-->");
    if (rest.starts_with("<?")) return skip_past(text, at, "?>");
    return rest.starts_with("<![CDATA[") ? skip_past(text, at, "]]>") : at + 1;
}

bool is_quote(char c) {
    return c == '"' || c == '\'';
}

/// So that a value without tags cannot end the attribute in which it is used.
std::string with_quotes_escaped(std::string_view value) {
    if (value.find('<') != npos) return std::string(value);
    std::string escaped;
    for (const char c : value) escaped += c == '"' ? "&#34;" : c == '\'' ? "&#39;" : std::string(1, c);
    return escaped;
}

}  // namespace

std::string_view declared_xml_charset(std::string_view head) {
    if (!head.starts_with("<?xml")) return {};
    head = head.substr(0, head.find('>'));
    const size_t quote = head.find_first_of("\"'", head.find("encoding"));
    if (quote == npos) return {};
    const std::string_view label = head.substr(quote + 1, head.find(head[quote], quote + 1) - quote - 1);
    // A declaration that could be read as ASCII is not in UTF-16.
    return extract::non_ascii_charset({}, label).empty() ? label : std::string_view();
}

size_t XmlEntities::read_doctype(std::string_view head) {
    constexpr std::string_view keyword = "<!ENTITY";
    size_t at = std::min(head.find('<'), head.size());
    while (head.substr(at).starts_with("<?") || head.substr(at).starts_with("<!--"))
        at = std::min(head.find('<', skip_section(head, at)), head.size());
    if (!head.substr(at).starts_with("<!DOCTYPE")) return 0;

    bool is_in_list = false;
    // Where the name of the entity in hand starts.
    size_t name_start = npos;
    while (at < head.size()) {
        const char c = head[at];
        if (c == (is_in_list ? ']' : '>')) return is_in_list ? at : 0;
        is_in_list |= c == '[';
        if (head.substr(at).starts_with(keyword)) name_start = at + keyword.size();
        const size_t next = is_quote(c) ? skip_past(head, at, {&c, 1}) : skip_section(head, at);
        if (is_quote(c) && name_start != npos && next < head.size()) {
            // More than one word is a parameter entity, or an external one.
            const std::string_view name = trim(head.substr(name_start, at - name_start));
            if (std::ranges::none_of(name, is_space))
                declare(name, with_quotes_escaped(head.substr(at + 1, next - at - 2)));
            name_start = npos;
        }
        at = next;
    }
    return 0;
}

bool XmlEntities::append_expanded(std::string& out, std::string_view markup, size_t& budget,
                                  size_t depth) const {
    constexpr size_t longest_name = 256;
    constexpr size_t deepest = 32;
    bool is_whole = true;
    size_t copied = 0;
    for (size_t at = 0; (at = markup.find_first_of("&<", at)) != npos; at = skip_section(markup, at)) {
        if (markup[at] != '&') continue;
        const std::string_view start = markup.substr(at + 1, longest_name);
        const size_t size = start.find(';');
        const auto entity = size == npos ? values_.end() : values_.find(start.substr(0, size));
        if (entity == values_.end()) continue;
        if (depth == deepest || entity->second.size() > budget) {
            is_whole = false;
            continue;
        }
        budget -= entity->second.size();
        out += markup.substr(copied, at - copied);
        is_whole &= append_expanded(out, entity->second, budget, depth + 1);
        at += size + 1;
        copied = at + 1;
    }
    out += markup.substr(copied);
    return is_whole;
}

}  // namespace windrow::formats
