#include "base/quantity.h"

#include <fmt/core.h>

#include <charconv>
#include <cmath>

#include "base/ascii.h"

namespace windrow::inline base {

std::optional<uint64_t> parse_size(std::string_view text) {
    text = trim(text);
    if (text.empty() || !is_digit(text[0])) return std::nullopt;
    double number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number, std::chars_format::fixed);
    const std::string unit = to_lower(trim({end, text.end()}));

    if (!unit.empty() && unit != "b") {
        const size_t power = std::string_view("kmgtp").find(unit[0]);
        const std::string_view rest = std::string_view(unit).substr(1);
        if (power == std::string_view::npos || !(rest.empty() || rest == "b" || rest == "ib")) {
            return std::nullopt;
        }
        number = std::ldexp(number, 10 * static_cast<int>(power + 1));
    } else if (number != std::floor(number)) {
        return std::nullopt;
    }
    if (error != std::errc() || number >= 0x1p62) return std::nullopt;
    return static_cast<uint64_t>(number);
}

std::string format_size(uint64_t bytes) {
    if (bytes < 1024) return format_count(bytes, "byte");
    auto size = static_cast<double>(bytes) / 1024;
    std::string_view units = "KMGTPE";
    for (; size >= 1024; size /= 1024) units.remove_prefix(1);
    return fmt::format("{:.1f} {}iB", size, units[0]);
}

std::string format_count(uint64_t count, std::string_view noun) {
    std::string text = std::to_string(count);
    for (size_t at = text.size(); at > 3;) text.insert(at -= 3, ",");
    if (!noun.empty()) text += fmt::format(" {}{}", noun, count == 1 ? "" : "s");
    return text;
}

}  // namespace windrow::inline base
