#include "formats/ole/excel_number.h"

#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "base/ascii.h"
#include "base/time.h"

namespace windrow::ole {
namespace {

constexpr int64_t day = 86'400;

std::string format_plain(double value) {
    if (std::abs(value) < 1e18 && value == std::trunc(value))
        return std::to_string(static_cast<int64_t>(value));
    // Excel keeps fifteen digits; the rest is noise from binary fractions.
    return fmt::format("{:.15g}", value);
}

std::string format_time(int64_t seconds) {
    const std::string minutes = fmt::format("{:02}:{:02}", seconds / 3600, seconds / 60 % 60);
    return seconds % 60 == 0 ? minutes : fmt::format("{}:{:02}", minutes, seconds % 60);
}

}  // namespace

NumberStyle style_of_built_in_format(unsigned id) {
    if (id == 9 || id == 10) return NumberStyle::percent;
    if ((id >= 18 && id <= 21) || id == 32 || id == 33 || (id >= 45 && id <= 47)) return NumberStyle::time;
    if ((id >= 14 && id <= 22) || (id >= 27 && id <= 36) || (id >= 50 && id <= 58)) return NumberStyle::date;
    return NumberStyle::plain;
}

NumberStyle style_of_format(std::string_view code) {
    std::string letters;
    for (size_t at = 0; at < code.size() && code[at] != ';'; ++at) {
        const char c = to_lower(code[at]);
        if (c == '"' || c == '[') {
            if (c == '[' && equal_ignoring_case(code.substr(at + 1, 1), "h")) letters += 'h';
            at = std::min(code.find(c == '"' ? '"' : ']', at + 1), code.size());
        } else if (c == '\\' || c == '_' || c == '*') {
            ++at;
        } else {
            letters += c;
        }
    }
    const auto has = [&](std::string_view any) { return letters.find_first_of(any) != std::string::npos; };
    if (has("%")) return NumberStyle::percent;
    if (has("#?") || letters.starts_with('0') || letters == "standard") return NumberStyle::plain;
    if (has("dy")) return NumberStyle::date;
    if (has("hs")) return NumberStyle::time;
    return has("m") ? NumberStyle::date : NumberStyle::plain;
}

std::string format_number(double value, NumberStyle style, bool counts_from_1904) {
    constexpr double days_to_year_9995 = 2'957'000;
    if (style == NumberStyle::percent) return format_plain(value * 100) + "%";
    if (style == NumberStyle::plain || !(value >= 0 && value < days_to_year_9995)) return format_plain(value);
    const int64_t seconds = std::llround(value * day);
    if (style == NumberStyle::time || seconds < day) return format_time(seconds);
    // Excel believes in 29 February 1900.
    const int64_t days_to_1970 = counts_from_1904 ? 24'107 : value < 60 ? 25'568 : 25'569;
    const std::string date = format_utc(seconds - days_to_1970 * day).substr(0, 10);
    return seconds % day == 0 ? date : date + " " + format_time(seconds % day);
}

double unpack_number(uint32_t packed) {
    const double value = (packed & 2) != 0 ? static_cast<int32_t>(packed) >> 2
                                           : std::bit_cast<double>(uint64_t{packed & ~3U} << 32);
    return (packed & 1) != 0 ? value / 100 : value;
}

}  // namespace windrow::ole
