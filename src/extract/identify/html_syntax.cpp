#include "extract/identify/html_syntax.h"

#include <algorithm>
#include <initializer_list>
#include <string>

#include "base/ascii.h"
#include "base/simd.h"

namespace windrow::extract {
namespace {

constexpr size_t npos = std::string_view::npos;

bool starts_with_tag(std::string_view text, std::initializer_list<std::string_view> names) {
    return std::ranges::any_of(names, [&](std::string_view name) {
        const size_t end = name.size() + 1;
        return text.size() > end && equal_ignoring_case(text.substr(1, name.size()), name) &&
               (is_space(text[end]) || text[end] == '>' || text[end] == '/');
    });
}

bool holds_any(std::string_view lower, std::initializer_list<std::string_view> tags) {
    return std::ranges::any_of(tags, [&](std::string_view tag) { return find_bytes(lower, tag) != npos; });
}

}  // namespace

bool is_html_fragment(std::string_view head) {
    constexpr size_t longest_caption = 200;
    constexpr size_t least_cut_head = 2048;
    const size_t start = head.substr(0, longest_caption).find('<');
    if (start == npos) return false;
    const std::string_view markup = head.substr(start);
    if (start > 0) {
        // A caption may come before a table. In source code, Markdown and data, other signs do.
        return starts_with_tag(markup, {"table", "html", "!doctype", "meta", "style", "div", "br"}) &&
               head.substr(0, start).find_first_of("\"`=#{[;\t") == npos &&
               (head.size() >= least_cut_head || trim(head).ends_with('>')) &&
               holds_any(to_lower(markup), {"</td>"}) && !holds_any(markup, {"\n#", "\n```"});
    }
    // A component's source code starts so too, and its script is what matters.
    if (starts_with_tag(markup, {"style", "script"})) {
        const std::string lower = to_lower(markup);
        return !holds_any(lower, {"<script"}) ||
               (holds_any(lower, {"</td>", "<body"}) && !holds_any(lower, {"import ", "export "}));
    }
    if (!starts_with_tag(markup, {"article",
                                  "blockquote",
                                  "caption",
                                  "col",
                                  "colgroup",
                                  "dl",
                                  "em",
                                  "form",
                                  "h4",
                                  "h5",
                                  "h6",
                                  "header",
                                  "hr",
                                  "i",
                                  "img",
                                  "input",
                                  "label",
                                  "main",
                                  "o:p",
                                  "ol",
                                  "pre",
                                  "section",
                                  "strong",
                                  "tbody",
                                  "td",
                                  "th",
                                  "thead",
                                  "tr",
                                  "u",
                                  "ul",
                                  "?xml:namespace"}))
        return false;
    // XML vocabularies share these names, but as a rule state their namespace.
    return markup.substr(0, markup.find('>')).find("xmlns") == npos &&
           holds_any(to_lower(markup), {"</td>", "</li>", "</div>", "</span>", "</font>", "<br>", "&nbsp;"});
}

}  // namespace windrow::extract
