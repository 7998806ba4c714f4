#include "formats/data/calendar_time.h"

#include <unicode/timezone.h>

#include <charconv>

#include "base/ascii.h"
#include "base/error.h"
#include "base/local_zone.h"
#include "base/time.h"
#include "formats/builtin/mail/mime_headers.h"

namespace windrow::formats {
namespace {

using namespace std::chrono;

constexpr int64_t seconds_a_day = 86'400;

int number_in(std::string_view text) {
    int number = 0;
    std::from_chars(text.begin() + (text.starts_with('+') ? 1 : 0), text.end(), number);
    return number;
}

/// Reads "20190305" or "20190305T100000", with or without the punctuation of ISO 8601.
std::optional<int64_t> parse_time(std::string_view text) {
    constexpr std::string_view form = "....-..-..T..:..:..";
    std::string iso;
    for (const char c : text) {
        if (!is_digit(c) || iso.size() == form.size()) continue;
        if (form[iso.size()] != '.') iso += form[iso.size()];
        iso += c;
    }
    const std::optional<Period> period = parse_period(iso);
    return period ? std::optional(period->first) : std::nullopt;
}

year year_of(int64_t time) {
    return year_month_day(floor<days>(sys_seconds(seconds(time)))).year();
}

/// ICU knows the names, so that a document's own never become paths.
bool is_in_tz_database(std::string_view name) {
    UErrorCode error = U_ZERO_ERROR;
    icu::UnicodeString canonical;
    UBool is_listed = 0;
    icu::TimeZone::getCanonicalID(icu::UnicodeString::fromUTF8(name), canonical, is_listed, error);
    return is_listed != 0;
}

/// Takes the names of Windows and of the tz database, the latter also after a prefix such as "/mozilla.org/".
std::optional<TimeZone> zone_named(std::string_view name) try {
    constexpr size_t longest_name = 128;
    if (name.size() > longest_name) return std::nullopt;
    UErrorCode error = U_ZERO_ERROR;
    icu::UnicodeString id;
    icu::TimeZone::getIDForWindowsID(icu::UnicodeString::fromUTF8(name), nullptr, id, error);
    std::string translated;
    if (!id.toUTF8String(translated).empty()) name = translated;
    while (!name.empty() && !is_in_tz_database(name))
        name.remove_prefix(std::min(name.find('/'), name.size() - 1) + 1);
    return name.empty() ? std::nullopt : std::optional(TimeZone(name));
} catch (const UsageError&) {
    // This system's database lacks it.
    return std::nullopt;
}

}  // namespace

void TimeZones::Observance::read_rule(std::string_view rule) {
    constexpr std::string_view day_names = "su mo tu we th fr sa";
    const std::string by_day = to_lower(find_parameter(rule, "byday"));
    const int month_number = number_in(find_parameter(rule, "bymonth"));
    const size_t day_at =
        by_day.size() < 3 ? day_names.npos : day_names.find(by_day.substr(by_day.size() - 2));
    week = number_in(by_day);
    if (day_at == day_names.npos || month_number < 1 || month_number > 12 || week == 0) return;
    month = std::chrono::month(month_number);
    day = weekday(day_at / 3);
    until = parse_time(find_parameter(rule, "until")).value_or(INT64_MAX);
}

int64_t TimeZones::Observance::onset_in(std::chrono::year year) const {
    const sys_days date =
        week < 0 || week > 4 ? sys_days(year / *month / day[last]) : sys_days(year / *month / day[week]);
    return date.time_since_epoch().count() * seconds_a_day +
           (start % seconds_a_day + seconds_a_day) % seconds_a_day;
}

std::optional<int64_t> TimeZones::Observance::last_onset(int64_t time) const {
    if (start > time) return std::nullopt;
    if (!month) return start;
    const year latest = year_of(std::min(time, until));
    return std::max(start, onset_in(onset_in(latest) <= time ? latest : latest - years(1)));
}

void TimeZones::add(const ContentLine& line) {
    const std::string_view value = trim(line.value);
    if (line.name == "tzid") {
        current_ = value;
        std::erase(current_, '\\');
    }
    std::vector<Observance>& zone = zones_[current_];
    if (line.name == "begin") zone.emplace_back();
    if (zone.empty()) return;
    if (line.name == "dtstart") zone.back().start = parse_time(value).value_or(0);
    if (line.name == "rrule") zone.back().read_rule(value);
    if (line.name == "tzoffsetto") {
        const int hours_and_minutes = number_in(value.substr(0, 5));
        zone.back().offset = hours_and_minutes / 100 * 3600 + hours_and_minutes % 100 * 60;
    }
}

bool TimeZones::lacks_zone_of(const ContentLine& line) const {
    const std::string name(line.parameter("tzid"));
    const bool is_local_time = line.value.find('T') != std::string::npos && !trim(line.value).ends_with('Z');
    return is_local_time && !name.empty() && !zones_.contains(name) && !zone_named(name);
}

std::optional<int64_t> TimeZones::seconds_of(const ContentLine& line) const {
    const std::optional<int64_t> local = parse_time(line.value);
    const auto zone = zones_.find(line.parameter("tzid"));
    if (!local || trim(line.value).ends_with('Z') || line.value.find('T') == std::string::npos) return local;
    if (zone == zones_.end() || zone->first.empty())
        return zone_named(line.parameter("tzid")).value_or(local_zone()).to_utc(*local);
    std::optional<int64_t> latest;
    int64_t offset = 0;
    for (const Observance& observance : zone->second) {
        const std::optional<int64_t> onset = observance.last_onset(*local);
        if (onset <= latest) continue;
        latest = onset;
        offset = observance.offset;
    }
    return *local - offset;
}

}  // namespace windrow::formats
