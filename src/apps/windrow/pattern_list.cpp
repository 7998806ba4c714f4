#include "apps/windrow/pattern_list.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "base/ascii.h"
#include "base/error.h"
#include "base/utf8.h"
#include "extract/charset/lists.h"

namespace windrow::apps {
namespace {

constexpr size_t npos = std::string_view::npos;

/// No pattern holds a separator, so any will do, also between two addresses in one cell.
std::vector<std::string_view> split_values(std::string_view row) {
    std::vector<std::string_view> values;
    for (size_t start = 0, at = 0; at <= row.size(); ++at) {
        const char c = at < row.size() ? row[at] : ',';
        if (c != ',' && c != ';' && c != '\t' && c != '|' && c != '"' && c != '\n') continue;
        if (const std::string_view value = trim(row.substr(start, at - start)); !value.empty())
            values.push_back(value);
        start = at + 1;
    }
    return values;
}

}  // namespace

void for_each_listed_pattern(
    const std::string& path,
    const std::function<void(std::string_view, const search::AddressPattern&)>& take) {
    constexpr size_t longest_quote = 80;
    bool has_begun = false;
    extract::for_each_list_row(path, [&](const extract::ListRow& row) {
        const auto reject = [&](std::string_view text) {
            print_diagnostic(fmt::format("{}:{}: skipped `{}`, which is not a pattern such as {}", path,
                                         row.line, text.substr(0, character_start(text, longest_quote)),
                                         search::address_pattern_forms));
        };
        const std::vector<std::string_view> values = split_values(row.text);
        const bool has_sign = row.text.find('@') != npos;
        bool is_named = false;
        for (const std::string_view value : values) {
            // In a heading such as "Name*,Email*", or beside an address, a star marks a note.
            const bool is_candidate = value.find('@') != npos ||
                                      (!has_sign && value.size() > 1 && (has_begun || values.size() == 1));
            const std::optional<search::AddressPattern> pattern =
                is_candidate ? search::parse_address_pattern(value) : std::nullopt;
            if (pattern) take(value, *pattern);
            if (!pattern && value.find('@') != npos) reject(value);
            has_begun |= pattern.has_value();
            is_named |= pattern || value.find('@') != npos;
        }
        // Above the first pattern are titles and headings, unless it looks like a mistyped one.
        const bool is_one_name =
            values.size() == 1 && values[0].find(' ') == npos && values[0].find('.') != npos;
        if (!is_named && (has_begun || is_one_name)) reject(row.text);
    });
    if (!has_begun)
        throw UsageError(fmt::format("{} holds no pattern such as {}", path, search::address_pattern_forms));
}

}  // namespace windrow::apps
