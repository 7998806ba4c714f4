#include "formats/chats/clock.h"

#include <algorithm>
#include <chrono>

#include "analysis/words/values.h"
#include "base/ascii.h"
#include "base/local_zone.h"
#include "base/parsing.h"
#include "base/time.h"

namespace windrow::formats::chats {
namespace {

int64_t ask_offset(int64_t seconds) {
    const std::string written = local_zone().format("%z", seconds);
    const auto number = number_in<int64_t>(std::string_view(written).substr(1));
    return (written.starts_with('-') ? -60 : 60) * (number / 100 * 60 + number % 100);
}

/// Fills the digits that end before `end`.
void write_digits(std::string& text, size_t end, int64_t number) {
    for (; number > 0; number /= 10) text[--end] = static_cast<char>('0' + number % 10);
}

/// The digits after a time's point, or none.
std::string_view fraction_of(std::string_view text) {
    const std::string_view rest = text.substr(std::min(text.find('.'), text.size() - 1) + 1);
    return {rest.begin(), std::ranges::find_if_not(rest, is_digit)};
}

int64_t milliseconds_in(std::string_view fraction) {
    int64_t number = 0;
    for (size_t place = 0; place < 3; ++place)
        number = 10 * number + (place < fraction.size() ? fraction[place] - '0' : 0);
    return number;
}

}  // namespace

int64_t Clock::offset_at_start_of(int64_t utc_day) {
    const auto [entry, is_new] = offsets_.try_emplace(utc_day);
    if (is_new) entry->second = ask_offset(utc_day * seconds_per_day);
    return entry->second;
}

int64_t Clock::offset_at(int64_t seconds) {
    const int64_t offset = offset_at_start_of(seconds / seconds_per_day);
    return offset == offset_at_start_of(seconds / seconds_per_day + 1) ? offset : ask_offset(seconds);
}

std::optional<int64_t> Clock::day_of(Time time) {
    constexpr int64_t last_day = 2'932'895;
    if (!time || *time < 0 || *time / 1000 / seconds_per_day >= last_day) return std::nullopt;
    const int64_t local = *time / 1000 + offset_at(*time / 1000);
    return local < 0 ? std::nullopt : std::optional(local / seconds_per_day);
}

std::string Clock::format(Time time) {
    using namespace std::chrono;
    const std::optional<int64_t> day = day_of(time);
    if (!time || !day) return {};
    const int64_t offset = offset_at(*time / 1000);
    const int64_t second = (*time / 1000 + offset) % seconds_per_day;
    const year_month_day date{sys_days(days(*day))};
    std::string text = "0000-00-00T00:00:00.000+00:00";
    write_digits(text, 4, static_cast<int>(date.year()));
    write_digits(text, 7, static_cast<unsigned>(date.month()));
    write_digits(text, 10, static_cast<unsigned>(date.day()));
    write_digits(text, 13, second / 3600);
    write_digits(text, 16, second / 60 % 60);
    write_digits(text, 19, second % 60);
    write_digits(text, 23, *time % 1000);
    write_digits(text, 26, std::abs(offset) / 3600);
    write_digits(text, 29, std::abs(offset) / 60 % 60);
    text[23] = offset == 0 ? 'Z' : offset < 0 ? '-' : '+';
    if (offset == 0) text.resize(24);
    if (*time % 1000 == 0) text.erase(19, 4);
    return text;
}

int64_t Clock::from_local(int64_t seconds) {
    const int64_t day = seconds / seconds_per_day;
    const int64_t offset = offset_at_start_of(day - 1);
    return 1000 * (offset == offset_at_start_of(day + 2) ? seconds - offset : local_zone().to_utc(seconds));
}

Time read_time(std::string_view text) {
    if (text.empty()) return std::nullopt;
    const std::string_view fraction = fraction_of(text);
    std::string whole(text);
    if (!fraction.empty()) whole.erase(text.find('.'), fraction.size() + 1);
    std::optional<Period> period = whole.ends_with('Z') ? parse_period(whole) : std::nullopt;
    if (!period) period = parse_period(analysis::read_date(whole).text);
    return period ? Time(period->first * 1000 + milliseconds_in(fraction)) : std::nullopt;
}

Time read_unix_time(std::string_view text) {
    // As seconds this is in the year 5138, and as milliseconds in 1973.
    constexpr int64_t least_milliseconds = 100'000'000'000;
    const auto number = number_in<int64_t>(text);
    if (number <= 0) return std::nullopt;
    return number >= least_milliseconds ? number : number * 1000 + milliseconds_in(fraction_of(text));
}

}  // namespace windrow::formats::chats
