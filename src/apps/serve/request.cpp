#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "apps/serve/http.h"
#include "base/parsing.h"

namespace windrow::apps {

std::vector<std::string> Request::texts(std::string_view name) const {
    std::vector<std::string> values;
    const auto [begin, end] = parameters.equal_range(name);
    std::for_each(begin, end, [&](const auto& parameter) { values.push_back(parameter.second); });
    return values;
}

std::string Request::text(std::string_view name, std::string_view otherwise) const {
    const std::vector<std::string> values = texts(name);
    if (values.size() > 1) throw UsageError(fmt::format("`{}` is given more than once", name));
    return values.empty() || values[0].empty() ? std::string(otherwise) : values[0];
}

uint64_t Request::number(std::string_view name, uint64_t otherwise, uint64_t most) const {
    const std::optional<uint64_t> value = exact_number<uint64_t>(text(name, std::to_string(otherwise)));
    if (value && *value <= most) return *value;
    throw UsageError(fmt::format("`{}` takes a whole number up to {}", name, most));
}

size_t Request::choice(std::string_view name, std::span<const std::string_view> choices) const {
    const auto chosen = std::ranges::find(choices, text(name, choices[0]));
    if (chosen == choices.end())
        throw UsageError(fmt::format("`{}` is one of {}", name, fmt::join(choices, ", ")));
    return chosen - choices.begin();
}

bool Request::flag(std::string_view name) const {
    constexpr std::array<std::string_view, 4> spellings = {"false", "true", "0", "1"};
    return choice(name, spellings) % 2 == 1;
}

}  // namespace windrow::apps
