#include "formats/records/sgml.h"

#include <algorithm>
#include <vector>

#include "base/ascii.h"

namespace windrow::formats {
namespace {

constexpr size_t npos = std::string_view::npos;

std::string_view name_at(std::string_view text) {
    const auto belongs = [](char c) { return is_alphanumeric(c) || c == '_' || c == '-' || c == '.'; };
    if (text.empty() || !is_letter(text[0])) return {};
    return text.substr(0, std::ranges::find_if_not(text, belongs) - text.begin());
}

void append_text(std::string& xml, std::string_view text) {
    for (size_t at = 0; at < text.size(); ++at) {
        const std::string_view name = text[at] == '&' ? name_at(text.substr(at + 1)) : std::string_view();
        const bool is_entity = !name.empty() && text.substr(at + 1 + name.size()).starts_with(';');
        if (is_entity && !is_one_of_ignoring_case(name, {"amp", "lt", "gt", "quot", "apos"})) {
            xml += ' ';
            at += name.size() + 1;
        } else {
            xml += text[at];
        }
    }
}

}  // namespace

std::string sgml_as_xml(std::string_view record) {
    // Tags that never close, such as <P> and <BR>, would otherwise nest without end.
    constexpr size_t deepest = 100;
    std::string xml;
    std::vector<std::string_view> open;
    const auto close_down_to = [&](size_t depth) {
        for (; open.size() > depth; open.pop_back()) xml.append("</").append(open.back()) += '>';
    };
    const size_t last_comment_end = record.rfind("-->");
    for (size_t at = 0; at < record.size();) {
        const size_t bracket = std::min(record.find('<', at), record.size());
        append_text(xml, record.substr(at, bracket - at));
        const std::string_view rest = record.substr(bracket);
        if (rest.empty()) break;
        const bool closes = rest.starts_with("</");
        const std::string_view name = name_at(rest.substr(closes ? 2 : 1));
        const size_t end = rest.find_first_of("<>", 1);
        if (rest.starts_with("<!--") && last_comment_end != npos && last_comment_end > bracket) {
            at = record.find("-->", bracket) + 3;
            xml += ' ';
        } else if (name.empty() || end == npos || rest[end] != '>' || name.end()[0] == '@') {
            at = bracket + 1;
            xml += "&lt;";
        } else if (at = bracket + end + 1; closes) {
            const auto is_it = [&](std::string_view each) { return equal_ignoring_case(each, name); };
            const auto opener = std::find_if(open.rbegin(), open.rend(), is_it);
            opener == open.rend() ? void(xml += ' ') : close_down_to(open.rend() - opener - 1);
        } else if (open.size() < deepest && rest[end - 1] != '/') {
            xml.append("<").append(open.emplace_back(name)) += '>';
        } else {
            xml += ' ';
        }
    }
    close_down_to(0);
    return xml;
}

}  // namespace windrow::formats
