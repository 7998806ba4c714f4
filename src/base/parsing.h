#pragma once

#include <charconv>
#include <optional>
#include <string_view>

// The smallest steps of parsing text.
namespace windrow::inline base {

/// Removes the prefix if the text has it, and returns whether it did.
constexpr bool take_prefix(std::string_view& text, std::string_view prefix) {
    if (!text.starts_with(prefix)) return false;
    text.remove_prefix(prefix.size());
    return true;
}

/// The number with which the text starts, or 0.
template <class Number>
Number number_in(std::string_view text) {
    Number number{};
    std::from_chars(text.begin(), text.end(), number);
    return number;
}

/// Nothing unless all of the text is one number that fits the type.
template <class Number>
std::optional<Number> exact_number(std::string_view text) {
    Number number{};
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

}  // namespace windrow::inline base
