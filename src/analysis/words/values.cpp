#include "analysis/words/values.h"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <optional>
#include <vector>

#include "base/ascii.h"
#include "base/local_zone.h"
#include "base/parsing.h"
#include "base/time.h"

namespace windrow::analysis {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr size_t longest_value = 100;
constexpr std::string_view digits = "0123456789";

constexpr auto value_of = number_in<int64_t>;

std::string_view take_run(std::string_view& text, bool (*belongs)(char), size_t most = npos) {
    const size_t size = std::find_if_not(text.begin(), text.end(), belongs) - text.begin();
    const std::string_view run = text.substr(0, std::min(size, most));
    text.remove_prefix(run.size());
    return run;
}

struct TimeOfDay {
    int64_t seconds = 0;
    std::optional<int64_t> offset;
};

/// Takes such as "4:05:06.7 pm +02:00". Fails at a zone's abbreviation, which may stand for several zones.
std::optional<TimeOfDay> take_time(std::string_view& text) {
    int64_t hours = value_of(take_run(text, is_digit));
    const int64_t minutes = take_prefix(text, ":") ? value_of(take_run(text, is_digit)) : 0;
    const int64_t seconds = take_prefix(text, ":") ? value_of(take_run(text, is_digit)) : 0;
    if (take_prefix(text, ".")) take_run(text, is_digit);
    if (hours > 23 || minutes > 59 || seconds > 60) return std::nullopt;
    text = trim(text);
    if (take_prefix(text, "am") || take_prefix(text, "a.m.")) hours %= 12;
    if (take_prefix(text, "pm") || take_prefix(text, "p.m.")) hours = hours % 12 + 12;
    TimeOfDay time{(hours * 60 + minutes) * 60 + seconds};

    text = trim(text);
    if (take_prefix(text, "z") || take_prefix(text, "utc") || take_prefix(text, "gmt")) time.offset = 0;
    const int sign = take_prefix(text, "-") ? -1 : take_prefix(text, "+") ? 1 : 0;
    if (sign != 0) {
        const int64_t whole = value_of(take_run(text, is_digit, 2));
        take_prefix(text, ":");
        time.offset = sign * (whole * 60 + value_of(take_run(text, is_digit, 2))) * 60;
    }
    if (!time.offset && !text.empty() && is_letter(text[0])) return std::nullopt;
    return time;
}

/// From 1; 0 if the word is no month's name or the start of one.
int month_named(std::string_view word) {
    constexpr std::array<std::string_view, 12> names = {"january",   "february", "march",    "april",
                                                        "may",       "june",     "july",     "august",
                                                        "september", "october",  "november", "december"};
    for (size_t month = 0; month < names.size() && word.size() >= 3; ++month) {
        if (names[month].starts_with(word)) return static_cast<int>(month) + 1;
    }
    return 0;
}

/// The numbers of one or two digits on either side of a date's year, and its first named month.
struct DateParts {
    std::string_view year;
    int named_month = 0;
    std::vector<int64_t> before;
    std::vector<int64_t> after;
};

DateParts find_parts(std::string_view text) {
    DateParts parts;
    while (!text.empty()) {
        const int month = month_named(take_run(text, is_letter));
        if (month != 0 && parts.named_month != 0) break;
        if (month != 0) parts.named_month = month;
        const std::string_view number = take_run(text, is_digit);
        if (number.size() > 2 && (number.size() != 4 || !parts.year.empty())) break;
        if (number.size() == 4) {
            parts.year = number;
        } else if (!number.empty()) {
            (parts.year.empty() ? parts.before : parts.after).push_back(value_of(number));
        }
        take_run(text, [](char c) { return !is_alphanumeric(c); });
    }
    return parts;
}

Reading read_day(std::string_view text, std::string_view style) {
    const DateParts parts = find_parts(text);
    std::vector<int64_t> numbers = parts.before.empty() ? parts.after : parts.before;
    if (parts.named_month != 0) {
        numbers.insert(numbers.begin(), parts.named_month);
    } else if (parts.before.size() == 2) {
        const bool is_clear = numbers[0] > 12 || numbers[1] > 12 || numbers[0] == numbers[1];
        if (style.empty() && !is_clear && text.find('.') == npos) return {.is_ambiguous = true};
        if (style.empty() ? numbers[1] <= 12 : style == styles::day_first) std::swap(numbers[0], numbers[1]);
    } else if (parts.before.size() > 2) {
        return {};
    } else if (parts.before.size() == 1) {
        // The number is no month in "5 Okt 2001" or "Q2 2001".
        if (std::ranges::any_of(text, [](char c) { return is_letter(c) || !is_ascii(c); })) return {};
    } else if (parts.after.size() == 1 && (numbers[0] > 12 || std::ranges::any_of(text, is_letter))) {
        numbers.clear();  // As in 1998-99, 2001-Q2 and "2000 4th Quarter".
    }
    std::string day(parts.year);
    for (size_t at = 0; at < std::min<size_t>(numbers.size(), 2); ++at)
        day += fmt::format("-{:02}", numbers[at]);
    if (!parse_period(day) || parts.year == "0000") return {};
    return {day};
}

/// Such as "1500 bc" and "1500 years ago", whose number is no year of our era.
bool is_outside_calendar(std::string text) {
    std::erase(text, '.');
    for (std::string_view rest = text; !rest.empty(); take_run(rest, [](char c) { return !is_letter(c); })) {
        if (is_one_of_ignoring_case(take_run(rest, is_letter),
                                    {"bc", "bce", "bp", "ago", "years", "months", "weeks", "days", "hours"}))
            return true;
    }
    return false;
}

/// From 1973 on, in seconds or in their thousandths, millionths or billionths.
std::optional<int64_t> unix_time(std::string_view text) {
    if (text.size() < 9 || text.size() > 19 || text.size() % 3 == 2 || text.find_first_not_of(digits) != npos)
        return std::nullopt;
    // As in 200106301200.
    if (text.size() == 12 && (text.starts_with("19") || text.starts_with("20"))) return std::nullopt;
    return value_of(text.substr(0, 9 + text.size() % 3));
}

/// To such as 20010630, 200106301200 and 20010630t120000z. Fails at any other long number.
bool add_separators(std::string& date) {
    const auto digits_at = [&](size_t at) {
        return std::min(date.find_first_not_of(digits, at), date.size()) - at;
    };
    if (digits_at(0) < 8) return true;
    if (digits_at(0) > 8) date.insert(8, "t");
    if (date.size() > 8 && date[8] == 't' && digits_at(9) != 2) {
        if (digits_at(9) != 4 && digits_at(9) != 6) return false;
        if (digits_at(9) == 6) date.insert(13, ":");
        date.insert(11, ":");
    }
    date.insert(6, "-").insert(4, "-");
    return true;
}

/// As in "7.000" and "-12,500", but not "0.125" or "1234.567".
bool has_lone_mark_that_may_group(std::string_view number) {
    take_prefix(number, "-");
    const std::string_view whole = take_run(number, is_digit);
    return !whole.empty() && whole.size() <= 3 && whole[0] != '0' &&
           (take_prefix(number, ".") || take_prefix(number, ",")) && take_run(number, is_digit).size() == 3 &&
           number.empty();
}

}  // namespace

Reading read_date(std::string_view text, std::string_view style) {
    if (text.size() > longest_value) return {};
    std::string date = to_lower(trim(text));
    if (const std::optional<int64_t> seconds = unix_time(date)) return {format_utc(*seconds)};
    if (is_outside_calendar(date) || !add_separators(date)) return {};
    const size_t colon = date.find(':');
    if (colon == npos || colon == 0 || !is_digit(date[colon - 1])) return read_day(date, style);

    const size_t start = date.find_last_not_of(digits, colon - 1) + 1;
    std::string_view rest = std::string_view(date).substr(start);
    const std::optional<TimeOfDay> time = take_time(rest);
    Reading day = read_day((date.substr(0, start) + ' ') += rest, style);
    if (day.is_ambiguous) return day;
    if (!time || day.text.size() != 10 || day.text.starts_with('9')) return {};
    const int64_t clock = parse_period(day.text).value().first + time->seconds;
    return {format_utc(time->offset ? clock - *time->offset : local_zone().to_utc(clock))};
}

Reading read_number(std::string_view text, std::string_view style) {
    if (text.size() > longest_value) return {};
    std::string number(trim(text));
    for (const std::string_view filler : {" ", "'", "+", "\u00A0", "\u202F", "$", "\u20AC", "\u00A3"}) {
        for (size_t at = 0; (at = number.find(filler, at)) != npos;) number.erase(at, filler.size());
    }
    if (number.starts_with("\u2212")) number.replace(0, 3, "-");
    // Accounts write a negative number as (12) or 12-.
    if (number.starts_with('(') && number.ends_with(')')) number = '-' + number.substr(1, number.size() - 2);
    if (number.ends_with('-')) number = '-' + number.substr(0, number.size() - 1);

    char decimal = style == styles::decimal_comma ? ',' : '.';
    if (const size_t last = number.find_last_of(".,");
        (style.empty() || style == styles::either_mark) && last != npos) {
        // The last mark is the decimal one, unless it comes twice.
        const char mark = number[last];
        decimal = number.find(mark) == last ? mark : mark == '.' ? ',' : '.';
        if ((mark == ',' || !style.empty()) && has_lone_mark_that_may_group(number))
            return {.is_ambiguous = true};
    }
    const char grouping = decimal == '.' ? ',' : '.';
    for (size_t at = 0; (at = number.find(grouping, at)) != npos; number.erase(at, 1)) {
        if (std::min(number.find_first_not_of(digits, at + 1), number.size()) != at + 4) return {};
    }
    std::replace(number.begin(), number.end(), ',', '.');

    const std::optional<double> value = exact_number<double>(number);
    if (!value || !std::isfinite(*value)) return {};
    return {number};
}

bool needs_number_style(std::string_view text) {
    return text.find_first_of(".,") != npos && read_number(text, styles::either_mark).is_ambiguous;
}

char evident_decimal_mark(std::string_view text) {
    const size_t last = text.find_last_of(".,");
    if (last == npos || last + 1 == text.size() || !is_digit(text[last + 1]) ||
        read_number(text, styles::either_mark).text.empty())
        return 0;
    const char other = text[last] == '.' ? ',' : '.';
    return text.find(text[last]) == last ? text[last] : other;
}

}  // namespace windrow::analysis
