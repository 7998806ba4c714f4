// Shows a number by the tokens of its code.
#include <array>
#include <chrono>
#include <cmath>
#include <span>
#include <utility>

#include "base/ascii.h"
#include "formats/sdk/number_code.h"
#include "formats/sdk/numbers.h"

namespace windrow::formats {
namespace {

using enum NumberCode::Kind;
using Kind = NumberCode::Kind;
using Section = NumberCode::Section;
using Token = NumberCode::Token;
using Tokens = std::span<const Token>;

constexpr auto month_names =
    std::to_array<std::string_view>({"January", "February", "March", "April", "May", "June", "July", "August",
                                     "September", "October", "November", "December"});
constexpr auto day_names = std::to_array<std::string_view>(
    {"Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"});

/// Their count if there is none.
size_t index_of(Tokens tokens, Kind kind) {
    return std::ranges::find(tokens, kind, &Token::kind) - tokens.begin();
}

int count_digits(Tokens tokens) {
    return static_cast<int>(std::ranges::count(tokens, digit, &Token::kind));
}

std::string padded(std::string digits, size_t width) {
    if (digits.size() < width) digits.insert(0, width - digits.size(), '0');
    return digits;
}

/// The digits of `size` times ten to the `scale`; none for 0. It rounds in decimal, so 1.005 goes up.
std::string rounded_digits(double size, int scale) {
    constexpr int precision = 15;
    if (size == 0) return {};
    std::array<char, 32> buffer;
    char* const end =
        std::to_chars(buffer.begin(), buffer.end(), size, std::chars_format::scientific, precision - 1).ptr;
    buffer[1] = buffer[0];  // Over the point.
    const std::string_view digits(&buffer[1], precision);
    const int power = number_in<int>({&buffer[precision + 3], end});
    const int kept = (buffer[precision + 2] == '-' ? -power : power) + 1 + scale;
    if (kept >= precision) return std::string(digits).append(kept - precision, '0');
    if (kept < 0) return {};
    const uint64_t number = number_in<uint64_t>(digits.substr(0, kept)) + (digits[kept] >= '5' ? 1 : 0);
    return number > 0 ? std::to_string(number) : "";
}

/// Fills the places from the right. The first takes all digits that are left.
void write_whole(Tokens tokens, std::string_view digits, bool groups_thousands, std::string& text) {
    const auto write = [&](char c, size_t place) {
        text += c;
        if (groups_thousands && place > 0 && place % 3 == 0) text += ',';
    };
    size_t places = count_digits(tokens);
    for (const Token& token : tokens) {
        if (token.kind != digit) {
            text += token.text;
            continue;
        }
        if (digits.size() < places-- && token.text[0] == '0') write('0', places);
        for (; digits.size() > places; digits.remove_prefix(1)) write(digits.front(), digits.size() - 1);
    }
    text += digits;
}

void write_decimal(Tokens tokens, double size, int scale, bool groups_thousands, std::string& text) {
    const Tokens whole = tokens.first(index_of(tokens, point));
    const Tokens rest = tokens.subspan(whole.size());
    const int decimals = count_digits(rest);
    const std::string all = padded(rounded_digits(size, scale + decimals), decimals);
    const std::string_view digits = all;
    write_whole(whole, digits.substr(0, digits.size() - decimals), groups_thousands, text);
    std::string_view fraction = digits.substr(digits.size() - decimals);
    const size_t trailing_zeros = fraction.size() - (fraction.find_last_not_of('0') + 1);
    for (const Token& token : rest) {
        if (token.kind != digit) {
            text += token.text;
            continue;
        }
        if (token.text[0] == '0' || fraction.size() > trailing_zeros) text += fraction.front();
        fraction.remove_prefix(1);
    }
}

void write_scientific(Tokens tokens, size_t mark, double size, std::string& text) {
    const Tokens mantissa = tokens.first(mark);
    const int step = std::max(count_digits(mantissa.first(index_of(mantissa, point))), 1);
    int power = size > 0 ? static_cast<int>(std::floor(std::log10(size) / step)) * step : 0;
    const int decimals = count_digits(mantissa.subspan(index_of(mantissa, point)));
    if (std::ssize(rounded_digits(size, decimals - power)) > step + decimals) power += step;
    write_decimal(mantissa, size, -power, false, text);
    text.append(tokens[mark].text, 0, power < 0 || tokens[mark].text[1] == '-' ? 1 : 2);
    if (power < 0) text += '-';
    write_whole(tokens.subspan(mark + 1), std::to_string(std::abs(power)), false, text);
}

/// That of the fraction which is closest to `part`, by its continued fraction.
double best_denominator(double part, double largest) {
    const auto error = [&](double denominator) {
        return std::abs(std::round(part * denominator) / denominator - part);
    };
    double earlier = 0;
    double best = 1;
    for (double rest = part; rest > 1e-9;) {
        const double term = std::floor(1 / rest);
        rest = 1 / rest - term;
        const double next = earlier + best * std::min(term, std::floor((largest - earlier) / best));
        if (earlier + best * term > largest) return error(next) < error(best) ? next : best;
        earlier = std::exchange(best, next);
    }
    return best;
}

void write_fraction(Tokens tokens, size_t mark, double size, bool groups_thousands, std::string& text) {
    size_t begin = mark;
    while (begin > 0 && tokens[begin - 1].kind == digit) --begin;
    size_t end = mark + 1;
    std::string places;
    for (; end < tokens.size() && (tokens[end].kind == digit || is_digit(tokens[end].text[0])); ++end)
        places += tokens[end].text;
    const double stated = number_in<uint32_t>(places);
    const double largest = std::pow(10, std::clamp<size_t>(places.size(), 1, 7)) - 1;
    const double denominator = stated > 0 ? stated : best_denominator(size - std::floor(size), largest);
    const double parts = std::round(size * denominator);
    const bool is_mixed = count_digits(tokens.first(begin)) > 0;
    const double whole = is_mixed ? std::floor(parts / denominator) : 0;
    write_whole(tokens.first(begin), is_mixed && parts == 0 ? "0" : rounded_digits(whole, 0),
                groups_thousands, text);
    if (!is_mixed || parts > whole * denominator)
        text += format_number(parts - whole * denominator) + '/' + format_number(denominator);
    write_whole(tokens.subspan(end), {}, false, text);
}

/// The 1900 system has no day 0.
double earliest(Tokens tokens, bool counts_from_1904) {
    const auto is_of_calendar = [](const Token& token) { return token.kind >= year && token.kind <= day; };
    return !counts_from_1904 && std::ranges::any_of(tokens, is_of_calendar) ? 1 : 0;
}

void write_date(Tokens tokens, double serial, bool counts_from_1904, std::string& text) {
    constexpr int64_t minute_size = 60;
    constexpr int64_t hour_size = 3600;
    constexpr int64_t day_size = 86400;
    const int decimals = std::min(count_digits(tokens), 3);
    const int64_t per_second = std::llround(std::pow(10, decimals));
    const int64_t ticks = std::llround(serial * static_cast<double>(day_size * per_second));
    const int64_t seconds = ticks / per_second;
    const std::chrono::sys_days days{
        std::chrono::days(seconds / day_size - days_before_1970(serial, counts_from_1904))};
    const std::chrono::year_month_day date(days);
    const int64_t hours = seconds % day_size / hour_size;
    const bool has_half_days = index_of(tokens, half_day) < tokens.size();
    std::string fraction = padded(std::to_string(ticks % per_second), decimals);
    for (const Token& token : tokens) {
        const size_t width = token.text.size();
        const auto number = [&](int64_t value) { return padded(std::to_string(value), width > 1 ? 2 : 1); };
        const auto name = [&](std::string_view full) {
            return std::string(width == 3 ? full.substr(0, 3) : full);
        };
        switch (token.kind) {
            case year: text += number(static_cast<int>(date.year()) % (width > 2 ? 10000 : 100)); break;
            case month: {
                const auto index = static_cast<unsigned>(date.month());
                const std::string_view full = month_names.at(index - 1);
                text += width <= 2 ? number(index) : name(width == 5 ? full.substr(0, 1) : full);
                break;
            }
            case day:
                text += width <= 2 ? number(static_cast<unsigned>(date.day()))
                                   : name(day_names.at(std::chrono::weekday(days).c_encoding()));
                break;
            case hour: text += number(has_half_days ? (hours + 11) % 12 + 1 : hours); break;
            case minute: text += number(seconds % hour_size / minute_size); break;
            case second: text += number(seconds % minute_size); break;
            case elapsed:
                text += number(seconds / (token.text[0] == 'h'   ? hour_size
                                          : token.text[0] == 'm' ? minute_size
                                                                 : 1));
                break;
            case half_day: text.append(token.text, hours < 12 ? 0 : width / 2 + 1, width / 2); break;
            case digit: text += std::exchange(fraction, {}); break;
            case era:
            case general: break;
            default: text += token.text;
        }
    }
}

void write_number(const Section& section, double size, std::string& text) {
    const Tokens tokens = section.tokens;
    if (count_digits(tokens) == 0) {
        for (const Token& token : tokens) text += token.kind == general ? format_number(size) : token.text;
    } else if (const size_t exponent_at = index_of(tokens, exponent); exponent_at < tokens.size()) {
        write_scientific(tokens, exponent_at, size, text);
    } else if (const size_t slash_at = index_of(tokens, slash); slash_at < tokens.size()) {
        write_fraction(tokens, slash_at, size, section.groups_thousands, text);
    } else {
        write_decimal(tokens, size, section.scale, section.groups_thousands, text);
    }
}

/// Without comparisons, sections are for positive numbers, negative ones and zero. The last takes the rest.
bool is_for(std::span<const Section> sections, size_t index, double value) {
    const Section& section = sections[index];
    if (!section.comparison.empty()) {
        const char relation = value < section.bound ? '<' : value > section.bound ? '>' : '=';
        return section.comparison.find(relation) != std::string::npos;
    }
    if (index + 1 == sections.size()) return true;
    return index == 1 ? value < 0 : value > 0 || (value == 0 && sections.size() == 2);
}

}  // namespace

std::string NumberCode::show(double value, bool counts_from_1904) const {
    constexpr double largest = 1e21;
    size_t index = 0;
    while (index < sections_.size() && !is_for(sections_, index, value)) ++index;
    if (index == sections_.size() || !(std::abs(value) < largest)) return {};
    const Section& section = sections_[index];
    std::string text;
    if (!section.is_date) {
        write_number(section, std::abs(value), text);
    } else if (value >= earliest(section.tokens, counts_from_1904) && value < end_of_dates) {
        write_date(section.tokens, value, counts_from_1904, text);
    }
    text = trim(text);
    // A section for negative numbers has its own sign.
    const bool has_sign = section.comparison.empty() ? index == 1
                                                     : section.comparison.starts_with('<') &&
                                                           section.comparison != "<>" && section.bound <= 0;
    const bool needs_sign = value < 0 && !has_sign && text.find_first_of("123456789") != std::string::npos;
    return needs_sign ? '-' + text : text;
}

}  // namespace windrow::formats
