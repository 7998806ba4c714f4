#include "formats/builtin/mail/mail_dates.h"

#include <gmime/gmime.h>

#include <algorithm>
#include <chrono>
#include <memory>

#include "base/ascii.h"
#include "base/local_zone.h"
#include "base/parsing.h"
#include "formats/builtin/mail/mailboxes.h"
#include "formats/sdk/take_word.h"
#include "formats/sdk/timestamps.h"

namespace windrow::formats {
namespace {

constexpr size_t npos = std::string_view::npos;

/// The number of a word of three letters among `names`, from 1; else 0.
unsigned place_among(std::string_view names, std::string_view word) {
    for (unsigned at = 0; word.size() == 3 && at < names.size(); at += 3) {
        if (names[at] == word[0] && names[at + 1] == word[1] && names[at + 2] == word[2]) return at / 3 + 1;
    }
    return 0;
}

bool is_weekday(std::string_view word) {
    return place_among("MonTueWedThuFriSatSun",
                       word.substr(0, word.ends_with(',') ? word.size() - 1 : npos)) > 0;
}

/// -1 unless the text is one or two digits.
int small_number(std::string_view text) {
    if (text.empty() || text.size() > 2 || !is_digit(text.front()) || !is_digit(text.back())) return -1;
    return (text.size() == 2 ? (text.front() - '0') * 10 : 0) + (text.back() - '0');
}

/// Reads "Mon, 1 Jan 2001 12:00:00 +0100 (CET)" and "Mon Jan 1 12:00:00 2001", which nearly all mail has,
/// much faster than GMime.
std::optional<int64_t> parse_usual_date(std::string_view text) {
    using namespace std::chrono;
    std::string_view day_word = take_word(text);
    if (is_weekday(day_word)) day_word = take_word(text);
    std::string_view month_word = take_word(text);
    std::string_view year_word = take_word(text);
    std::string_view time = take_word(text);
    const std::string_view zone = take_word(text);
    if (time.size() == 4) {
        std::swap(day_word, month_word);
        std::swap(year_word, time);
    }
    if (year_word.size() != 4 || time.size() != 8 || time[2] != ':' || time[5] != ':') return std::nullopt;
    const bool has_offset = zone.size() == 5 && (zone[0] == '+' || zone[0] == '-');
    if (!zone.empty() && !has_offset) return std::nullopt;

    const int century = small_number(year_word.substr(0, 2));
    const int year_of_century = small_number(year_word.substr(2));
    const int day_of_month = small_number(day_word);
    const int hour = small_number(time.substr(0, 2));
    const int minute = small_number(time.substr(3, 2));
    const int second = small_number(time.substr(6));
    const int zone_hours = has_offset ? small_number(zone.substr(1, 2)) : 0;
    const int zone_minutes = has_offset ? small_number(zone.substr(3)) : 0;
    if (std::min({century, year_of_century, day_of_month, hour, minute, second, zone_hours, zone_minutes}) <
            0 ||
        std::max(hour, zone_hours) > 23 || std::max({minute, second, zone_minutes}) > 59)
        return std::nullopt;
    const year_month_day date{year(century * 100 + year_of_century),
                              month(place_among("JanFebMarAprMayJunJulAugSepOctNovDec", month_word)),
                              day(day_of_month)};
    if (!date.ok() || date.year() < 1970y || date.year() > 2999y) return std::nullopt;

    const int64_t clock =
        (sys_days(date) + hours(hour) + minutes(minute) + seconds(second)).time_since_epoch().count();
    if (!has_offset) return local_zone().to_utc(clock);
    return clock - int64_t{zone[0] == '-' ? -60 : 60} * (zone_hours * 60 + zone_minutes);
}

std::optional<int64_t> parse_any_date(std::string_view value) {
    const std::string text = unfold(trim(value));
    GDateTime* date = nullptr;
    if (text.size() >= 10 && text[4] == '-') {
        const std::unique_ptr<GTimeZone, decltype(&g_time_zone_unref)> utc(g_time_zone_new_utc(),
                                                                           g_time_zone_unref);
        date = g_date_time_new_from_iso8601(text.c_str(), utc.get());
    }
    if (date == nullptr) {
        start_gmime();
        date = g_mime_utils_header_decode_date(text.c_str());
    }
    if (date == nullptr) return std::nullopt;
    const int64_t seconds = g_date_time_to_unix(date);
    g_date_time_unref(date);
    const std::string_view from_time = std::string_view(text).substr(std::min(text.find(':'), text.size()));
    const bool lacks_zone =
        !from_time.empty() && from_time.find_first_not_of("0123456789:. \taApPmM") == npos;
    return lacks_zone ? local_zone().to_utc(seconds) : seconds;
}

/// For a date that a program stamped, perhaps without having one.
std::optional<int64_t> parse_stamp(std::string_view value) {
    const int64_t seconds = value.empty() ? 0 : if_set(parse_mail_date(value).value_or(0));
    return seconds == 0 ? std::nullopt : std::optional(seconds);
}

/// The date follows the last semicolon, unless a comment after it has one too.
std::optional<int64_t> parse_received(std::string_view value) {
    for (size_t at = 0; (at = value.rfind(';')) != npos; value = value.substr(0, at)) {
        if (const std::optional<int64_t> time = parse_stamp(value.substr(at + 1))) return time;
    }
    return std::nullopt;
}

}  // namespace

std::optional<int64_t> parse_mail_date(std::string_view value) {
    const std::optional<int64_t> usual = parse_usual_date(value);
    return usual ? usual : parse_any_date(value);
}

std::optional<int64_t> find_received_time(const MimeHeaders& headers) {
    if (const std::optional<int64_t> time = parse_stamp(headers.find("delivery-date"))) return time;
    for (const auto& [name, value] : headers.all()) {
        if (!equal_ignoring_case(name, "received")) continue;
        if (const std::optional<int64_t> time = parse_received(value)) return time;
    }
    return std::nullopt;
}

std::optional<int64_t> parse_from_line_date(std::string_view line) {
    // git starts every patch so.
    constexpr std::string_view constant_date = "Mon Sep 17 00:00:00 2001";
    for (line = trim(line); !line.empty();) {
        const std::string_view date = trim(line);
        if (is_weekday(take_word(line)))
            return date == constant_date ? std::nullopt
                                         : parse_stamp(date.substr(0, date.find(" remote from")));
    }
    return std::nullopt;
}

FileTimes read_disposition_times(std::string_view value) {
    const auto time_of = [&](std::string_view name) {
        return parse_stamp(find_parameter(value, name)).value_or(0);
    };
    // Every time has a colon, and few file names do.
    if (value.find(':') == npos) return {};
    return {time_of("modification-date"), time_of("creation-date"), time_of("read-date")};
}

}  // namespace windrow::formats
