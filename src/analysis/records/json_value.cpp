#include "analysis/records/json_value.h"

#include <algorithm>
#include <charconv>
#include <cstdint>

#include "analysis/records/rows.h"
#include "base/ascii.h"
#include "base/parsing.h"
#include "base/simd.h"

namespace windrow::analysis {
namespace {

constexpr size_t npos = std::string_view::npos;

size_t find_quote_or_line_end(std::string_view text, size_t at) {
    const auto is_either = [](auto bytes) { return (bytes == '"') | (bytes == '\n'); };
    for (; at + sizeof(ByteVector) <= text.size(); at += sizeof(ByteVector)) {
        if (const uint64_t found = top_bits(is_either(load<ByteVector>(&text[at]))); found != 0)
            return at + std::countr_zero(found);
    }
    while (at < text.size() && is_either(text[at]) == 0) ++at;
    return at;
}

}  // namespace

size_t json_string_end(std::string_view text, size_t at) {
    // Most escapes are of other characters, and so need no look.
    for (size_t found = 0; (found = find_quote_or_line_end(text, at)) < text.size(); at = found + 1) {
        size_t backslashes = 0;
        while (found - backslashes > at && text[found - backslashes - 1] == '\\') ++backslashes;
        if (backslashes % 2 == 1) continue;
        if (text[found] == '\n') return found;
        const char next = found + 1 < text.size() ? text[found + 1] : ',';
        if (next == ',' || next == ':' || is_json_closer(next) || is_space(next)) return found + 1;
    }
    return npos;
}

size_t json_container_size(std::string_view text) {
    uint64_t in_object = 0;  // A bit for each level.
    size_t depth = 0;
    size_t last = 0;
    for (size_t at = 0; at < text.size(); ++at) {
        const char c = text[at];
        if (c == '"') {
            const size_t end = json_string_end(text, at + 1);
            if (end == npos) break;
            at = end - 1;
        } else if (is_json_opener(c)) {
            for (; c == '{' && (in_object & 1) != 0 && text[last] != ':'; in_object >>= 1) {
                if (--depth == 0) return text[last] == ',' ? last : last + 1;
            }
            in_object = in_object << 1 | (c == '{' ? 1 : 0);
            ++depth;
        } else if (is_json_closer(c)) {
            in_object >>= 1;
            if (--depth == 0) return at + 1;
        } else if (is_space(c)) {
            continue;
        }
        last = at;
    }
    return npos;
}

size_t label_size(std::string_view text) {
    const size_t close = text.starts_with('[') ? text.find_first_of("\n\"{[]", 1) : npos;
    if (close == npos || text[close] != ']') return 0;
    const std::string_view first = trim(text.substr(1, text.find_first_of(",]") - 1));
    double number = 0;
    const bool is_list = first == "true" || first == "false" || first == "null" ||
                         std::from_chars(first.begin(), first.end(), number).ptr == first.end();
    return is_list ? 0 : close + 1;
}

size_t script_prefix_size(std::string_view text) {
    constexpr size_t longest = 256;
    std::string_view rest = text.substr(0, longest);
    const size_t start_size = rest.size();
    const auto skip = [&](auto test) { rest = {std::ranges::find_if_not(rest, test), rest.end()}; };
    // Servers put these first so that no other site can run the answer.
    const bool is_guard = take_prefix(rest, "for (;;);") || take_prefix(rest, "for(;;);") ||
                          take_prefix(rest, "while(1);") || take_prefix(rest, ")]}',") ||
                          take_prefix(rest, ")]}'") || take_prefix(rest, "export default ");
    if (!is_guard) {
        for (const std::string_view word : {"/**/ ", "/**/", "export ", "var ", "let ", "const "})
            take_prefix(rest, word);
        if (rest.empty() || !(is_letter(rest[0]) || rest[0] == '_' || rest[0] == '$')) return 0;
        skip([](char c) { return is_alphanumeric(c) || std::string_view("_$.[]'\"").find(c) != npos; });
        skip(is_space);
        if (!take_prefix(rest, "=") && !take_prefix(rest, "(")) return 0;
    }
    skip(is_space);
    return !rest.empty() && is_json_opener(rest[0]) ? start_size - rest.size() : 0;
}

std::string_view find_lone_json(std::string_view text) {
    constexpr int most_titles = 5;
    for (int line = 0; line <= most_titles && !(text = trim(text)).empty(); ++line) {
        for (size_t size = 0; (size = label_size(text)) > 0;) text = trim(text.substr(size));
        const size_t script = script_prefix_size(text);
        text.remove_prefix(script);
        if (!text.empty() && is_json_opener(text[0])) {
            const std::string_view value = text.substr(0, json_container_size(text));
            const std::string_view rest = trim(text.substr(value.size()));
            const bool ends_statement = script > 0 && rest.find_first_not_of("); ") == npos;
            return rest.empty() || ends_statement || is_fence(rest) ? value : "";
        }
        text.remove_prefix(std::min(text.find('\n'), text.size()));
    }
    return {};
}

}  // namespace windrow::analysis
