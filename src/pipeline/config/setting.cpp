#include "pipeline/config/setting.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "base/ascii.h"
#include "base/error.h"
#include "base/quantity.h"

namespace windrow::pipeline {
namespace {

template <class Value>
auto shown(const std::string& key, const Value& value) {
    return [key, &value] { return std::vector<index::NamedValue>{{key, fmt::to_string(value)}}; };
}

auto shown(const std::string& key, const std::vector<std::string>& values) {
    return [key, &values] {
        return std::vector<index::NamedValue>{{key, fmt::to_string(fmt::join(values, ","))}};
    };
}

}  // namespace

std::string_view Given::text() const {
    if (is_list) throw UsageError(key + " takes one whole number, true, false or text in quotes, not a list");
    return trim(texts.front());
}

std::vector<std::string> Given::list() const {
    std::vector<std::string> values;
    for (const std::string_view text : texts) {
        for (size_t start = 0, end = 0; start < text.size(); start = end + 1) {
            end = is_list ? text.size() : std::min(text.find(',', start), text.size());
            const std::string_view value = trim(text.substr(start, end - start));
            if (!value.empty()) values.emplace_back(value);
        }
    }
    return values;
}

std::string Given::locate(std::string_view path) const {
    if (path.empty() || path.starts_with('/') || path.find("://") != std::string_view::npos)
        return std::string(path);
    return file.substr(0, file.rfind('/') + 1) += path;
}

Setting count_setting(const std::string& key, uint64_t& value, uint64_t least, uint64_t most) {
    const auto read = [&value, least, most](const Given& given) {
        const std::string_view text = given.text();
        const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
        if (error == std::errc() && end == text.end() && value >= least && value <= most) return;
        throw UsageError(fmt::format("{} takes a whole number from {} to {}, not `{}`", given.key, least,
                                     format_count(most), text));
    };
    return {key, read, shown(key, value)};
}

Setting size_setting(const std::string& key, uint64_t& value, uint64_t least, uint64_t most) {
    const auto read = [&value, least, most](const Given& given) {
        value = parse_size(given.text()).value_or(UINT64_MAX);
        if (value >= least && value <= most) return;
        throw UsageError(fmt::format("{} takes a size such as 512M, from {} to {}, not `{}`", given.key,
                                     format_size(least), format_size(most), given.text()));
    };
    return {key, read, [key, &value] { return std::vector<index::NamedValue>{{key, format_size(value)}}; }};
}

Setting switch_setting(const std::string& key, bool& value) {
    const auto read = [&value](const Given& given) {
        value = equal_ignoring_case(given.text(), "true");
        if (!value && !equal_ignoring_case(given.text(), "false"))
            throw UsageError(fmt::format("{} is true or false, not `{}`", given.key, given.text()));
    };
    return {key, read, shown(key, value)};
}

Setting text_setting(const std::string& key, std::string& value, size_t longest) {
    const auto read = [&value, longest](const Given& given) {
        if (given.text().size() > longest)
            throw UsageError(fmt::format("{} takes at most {}", given.key, format_count(longest, "byte")));
        value = given.text();
    };
    return {key, read, shown(key, value)};
}

Setting path_setting(const std::string& key, std::string& value) {
    return {key, [&value](const Given& given) { value = given.locate(given.text()); }, shown(key, value)};
}

Setting choice_setting(const std::string& key, std::string& value, const std::vector<std::string>& choices) {
    const auto read = [&value, choices](const Given& given) {
        value = to_lower(given.text());
        if (value.empty() || std::ranges::count(choices, value) > 0) return;
        throw UsageError(fmt::format("{} is {} or {}, not `{}`", given.key,
                                     fmt::join(choices.begin(), choices.end() - 1, ", "), choices.back(),
                                     given.text()));
    };
    return {key, read, shown(key, value)};
}

Setting list_setting(const std::string& key, std::vector<std::string>& values) {
    return {key, [&values](const Given& given) { values = given.list(); }, shown(key, values)};
}

}  // namespace windrow::pipeline
