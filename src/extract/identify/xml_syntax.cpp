#include "extract/identify/xml_syntax.h"

#include <algorithm>
#include <array>
#include <vector>

#include "base/ascii.h"
#include "base/parsing.h"

namespace windrow::extract {
namespace {

constexpr size_t npos = std::string_view::npos;

std::string_view take_name(std::string_view& text) {
    const auto is_in_name = [](char c) {
        return is_alphanumeric(c) || !is_ascii(c) || c == '_' || c == '-' || c == '.' || c == ':';
    };
    if (text.empty() || is_digit(text[0])) return {};
    const std::string_view name(text.begin(), std::ranges::find_if_not(text, is_in_name));
    text.remove_prefix(name.size());
    return name;
}

/// Steps past attributes in quotes, and returns how many there are. The text may end within one.
size_t skip_attributes(std::string_view& text) {
    for (size_t count = 0;; ++count) {
        std::string_view rest = text = trim(text);
        if (take_name(rest).empty() || !take_prefix(rest = trim(rest), "=")) return count;
        if ((rest = trim(rest)).find_first_of("\"'") != 0) return count;
        text = rest.substr(std::min(rest.find(rest[0], 1), rest.size() - 1) + 1);
    }
}

}  // namespace

bool starts_as_xml(std::string_view text) {
    // Programs for the web start so, and the names in their tags are worth finding.
    constexpr auto source_roots = std::to_array<std::string_view>({"script", "template", "style"});
    constexpr size_t enough_tags = 32;
    std::vector<std::string_view> open;
    bool has_element = false;
    size_t attributes = 0;
    for (size_t tags = 0; tags < enough_tags && !(text = trim(text)).empty(); ++tags) {
        const size_t start = text.find('<');
        if (open.empty() && start != 0) return false;
        if (start == npos) break;
        text.remove_prefix(start + 1);
        if (text.starts_with('!') || (text.starts_with('?') && tags > 0)) {
            const std::string_view closer = text.starts_with("!--")  ? "-->"
                                            : text.starts_with("![") ? "]]>"
                                                                     : ">";
            text.remove_prefix(
                std::min(std::min(text.find(closer), text.size()) + closer.size(), text.size()));
            continue;
        }
        const bool closes = take_prefix(text, "/");
        const std::string_view name = take_name(text);
        if (open.empty() && (name.empty() || std::ranges::count(source_roots, name) > 0)) return false;
        if (name.empty()) continue;
        attributes += skip_attributes(text);
        if (text.empty()) break;
        const bool is_empty = take_prefix(text, "/");
        if (!take_prefix(text, ">") || (closes && (open.empty() || open.back() != name)))
            return has_element && tags >= enough_tags / 4;
        has_element |= closes || is_empty;
        if (closes) open.pop_back();
        if (!closes && !is_empty) open.push_back(name);
    }
    // One long value may fill the rest of the head. A chat's log has names in brackets, but no attributes.
    return has_element || (attributes > 0 && open.size() > 1);
}

}  // namespace windrow::extract
