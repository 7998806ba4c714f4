#include "formats/pages/html_styles.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

#include "base/ascii.h"
#include "base/bytes.h"

namespace windrow::formats {
namespace {

using Colour = std::array<int, 3>;

/// Takes the number from the start of `text`, and the spaces and commas after it.
double take_number(std::string_view& text) {
    double number = 0;
    const char* end =
        std::from_chars(text.data(), text.data() + text.size(), number, std::chars_format::fixed).ptr;
    text.remove_prefix(end - text.data());
    text.remove_prefix(std::min(text.find_first_not_of(", "), text.size()));
    return number >= 0 && number < 10'000 ? number : 0;
}

std::optional<Colour> parse_colour(std::string_view value) {
    if (value.starts_with("rgb(")) {
        value.remove_prefix(4);
        Colour colour{};
        for (int& channel : colour) channel = std::min(static_cast<int>(take_number(value)), 255);
        return colour;
    }
    if (value.starts_with('#')) value.remove_prefix(1);
    const std::optional<std::string> bytes = from_hex(
        value.size() == 3 ? std::string{value[0], value[0], value[1], value[1], value[2], value[2]} : value);
    if (!bytes || bytes->size() != 3) return std::nullopt;
    return Colour{(*bytes)[0] & 0xFF, (*bytes)[1] & 0xFF, (*bytes)[2] & 0xFF};
}

std::string dark_colour(std::string_view value) {
    constexpr int lightest = 170;
    if (is_one_of_ignoring_case(value, {"black", "blue", "fuchsia", "gray", "green", "maroon", "navy",
                                        "olive", "purple", "red", "teal"}))
        return std::string(value);
    const auto [red, green, blue] = parse_colour(value).value_or(Colour{});
    if (3 * red + 6 * green + blue > 10 * lightest) return "black";
    return fmt::format("#{:02x}{:02x}{:02x}", red, green, blue);
}

/// Empty unless it is an absolute length.
std::string bounded_length(std::string_view value, double least, double most) {
    const double number = take_number(value);
    const double points_per_unit = value == "pt" ? 1 : value == "px" ? 0.75 : value == "in" ? 72 : 0;
    if (points_per_unit == 0) return {};
    return fmt::format("{:.1f}pt", std::clamp(number * points_per_unit, least, most));
}

/// Empty if the property is left out.
std::string safe_value(std::string_view name, std::string_view value) {
    const auto one_of = [&](std::initializer_list<std::string_view> words) {
        return std::string(is_one_of_ignoring_case(value, words) ? value : "");
    };
    const auto has = [&](std::string_view word) { return value.find(word) != std::string_view::npos; };
    if (name == "color") return dark_colour(value);
    if (name == "font-size") return bounded_length(value, 7, 28);
    if (name == "margin-left") return bounded_length(value, 0, 36);
    if (name == "font-weight") return one_of({"normal", "bold", "400", "600", "700", "800", "900"});
    if (name == "font-style") return one_of({"normal", "italic"});
    if (name == "text-align") return one_of({"left", "center", "right"});
    if (name == "direction") return one_of({"ltr", "rtl"});
    if (name == "text-decoration") return one_of({"underline", "line-through"});
    if (name == "white-space") return value == "pre" ? "pre-wrap" : one_of({"pre-wrap", "pre-line"});
    if (name == "font-family")
        return has("courier") || has("consolas") || has("monospace") ? "monospace" : "";
    return {};
}

}  // namespace

std::string safe_style(const HtmlTag& tag) {
    std::string style;
    const auto add = [&](std::string_view name, std::string_view value) {
        if (const std::string safe = value.empty() ? "" : safe_value(name, value); !safe.empty())
            style += fmt::format("{}:{};", name, safe);
    };
    add("color", to_lower(tag.attribute("color")));
    add("text-align", to_lower(tag.attribute("align")));
    add("direction", to_lower(tag.attribute("dir")));
    const std::string given = to_lower(tag.attribute("style"));
    for (std::string_view rest = given; !rest.empty();) {
        const std::string_view rule = rest.substr(0, rest.find(';'));
        rest.remove_prefix(std::min(rule.size() + 1, rest.size()));
        if (const size_t colon = rule.find(':'); colon != std::string_view::npos)
            add(trim(rule.substr(0, colon)), trim(rule.substr(colon + 1)));
    }
    return style;
}

}  // namespace windrow::formats
