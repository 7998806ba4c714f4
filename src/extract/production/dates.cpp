#include "extract/production/dates.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/ascii.h"
#include "base/error.h"
#include "base/local_zone.h"
#include "base/parsing.h"

namespace windrow::extract {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr std::string_view digits = "0123456789";

struct NamedZone {
    std::string_view standard;
    std::string_view summer;
    /// A word of the name that Windows shows.
    std::string_view word;
    std::string_view zone;
};

// Producers write "EST" all year for New York's clocks.
constexpr std::array<NamedZone, 7> named_zones = {{
    {"cet", "cest", "central europe", "Europe/Berlin"},
    {"cet", "cest", "berlin", "Europe/Berlin"},
    {"bst", "bst", "london", "Europe/London"},
    {"est", "edt", "eastern", "America/New_York"},
    {"cst", "cdt", "central", "America/Chicago"},
    {"mst", "mdt", "mountain", "America/Denver"},
    {"pst", "pdt", "pacific", "America/Los_Angeles"},
}};

std::string_view zone_abbreviated(std::string_view letters) {
    const auto named = std::ranges::find_if(named_zones, [&](const NamedZone& each) {
        return is_one_of_ignoring_case(letters, {each.standard, each.summer});
    });
    return named == named_zones.end() ? std::string_view() : named->zone;
}

std::string_view zone_described(const std::string& lower) {
    for (const NamedZone& each : named_zones) {
        const size_t at = lower.find(each.word);
        if (at == npos) continue;
        if (each.zone.starts_with("Europe")) return each.zone;
        // "AUS Eastern Standard Time" and "Central America" are elsewhere.
        const std::string_view before = trim(std::string_view(lower).substr(0, at));
        const std::string_view after = trim(std::string_view(lower).substr(at + each.word.size()));
        if ((before.empty() || before == "us" || before.ends_with(')')) &&
            (after.empty() || after.starts_with("time") || after.starts_with("standard") ||
             after.starts_with("daylight")))
            return each.zone;
    }
    return {};
}

/// Gives the year of such as 5/21/01 or 21-May-01 its century, as POSIX does.
void add_century(std::string& day) {
    constexpr int first_of_1900s = 69;
    const size_t last = day.find_last_of("/-. ");
    if (last == npos || last < 3 || day.size() != last + 3 || day.find_first_not_of(digits, last + 1) != npos)
        return;
    // In "Mon May 21 15:48:00 2001", the year is still to come.
    if (!is_digit(day[0]) && day.find(',') == npos) return;
    size_t run = 0;
    for (const char c : day) {
        if ((run = is_digit(c) ? run + 1 : 0) > 2) return;
    }
    day.insert(last + 1, number_in<int>(day.substr(last + 1)) >= first_of_1900s ? "19" : "20");
}

/// Sets the local zone for as long as it lives.
class InZone {
  public:
    explicit InZone(std::string_view zone) : before_(local_zone().name()) {
        if (!zone.empty()) set_local_zone(zone);
    }
    InZone(const InZone&) = delete;
    InZone& operator=(const InZone&) = delete;
    ~InZone() { set_local_zone(before_); }

  private:
    std::string before_;
};

}  // namespace

void DateOrder::note(std::string_view date) {
    constexpr int months = 12;
    const size_t first_end = date.find_first_not_of(digits);
    if (first_end == 0 || first_end > 2) return;
    const int first = number_in<int>(date);
    const int second = number_in<int>(date.substr(first_end + 1));
    if (first < 1 || second < 1 || std::max(first, second) > 31 || date[first_end] == ':') return;
    has_day_first_ |= first > months && second <= months;
    has_month_first_ |= second > months && first <= months;
}

std::string_view DateOrder::style(std::string_view asked) const {
    using namespace analysis::styles;
    if (has_day_first_ != has_month_first_) return has_day_first_ ? day_first : month_first;
    return asked == day_first ? day_first : asked == month_first ? month_first : std::string_view();
}

bool is_null_date(std::string_view date) {
    return std::ranges::none_of(date, [](char c) { return c >= '1' && c <= '9'; });
}

std::optional<std::string> find_zone(std::string_view written) {
    const std::string lower = to_lower(written);
    if (const std::string_view zone = zone_abbreviated(lower); !zone.empty()) return std::string(zone);
    if (const std::string_view zone = zone_described(lower); !zone.empty()) return std::string(zone);
    std::string name(written);
    std::string_view rest = lower;
    take_prefix(rest, "(");
    const bool is_from_utc =
        take_prefix(rest, "utc") || take_prefix(rest, "gmt") || take_prefix(rest, "coordinated");
    rest = trim(rest);
    if (rest.starts_with('+') || rest.starts_with('-')) {
        const int number = number_in<int>(rest.substr(1));
        const size_t end = std::min(rest.find_first_not_of(digits, 1), rest.size());
        const int minutes = end > 3                             ? number % 100
                            : rest.substr(end).starts_with(':') ? number_in<int>(rest.substr(end + 1))
                                                                : 0;
        name = fmt::format("{}{:02}:{:02}", rest[0], end > 3 ? number / 100 : number, minutes);
    } else if (is_from_utc || rest == "z" || rest == "0") {
        name = "UTC";
    }
    try {
        return TimeZone(name).name();
    } catch (const UsageError&) {
        return std::nullopt;
    }
}

analysis::Reading read_date_and_time(std::string_view date, std::string_view time, std::string_view zone,
                                     std::string_view style) {
    // A column of times may repeat the date.
    if (time.find_first_of("/-") < time.find(':') && time.find(':') != npos) date = std::exchange(time, {});
    std::string_view rest;
    if (const size_t colon = date.find(':'); colon != npos && colon > 0) {
        const size_t start = date.find_last_not_of(digits, colon - 1) + 1;
        rest = date.substr(start);
        date = date.substr(0, start);
        if (date.ends_with('T')) date.remove_suffix(1);
    }
    std::string text(trim(date));
    add_century(text);
    std::string clock(time.empty() ? rest : time);
    if (clock.size() >= 3 && clock.size() <= 6 && clock.find_first_not_of(digits) == npos) {
        if (clock.size() > 4) clock.insert(clock.size() - 4, ":");
        clock.insert(clock.size() - 2, ":");
    }
    if (clock.empty()) return analysis::read_date(text, style);
    if (clock.find(':') == npos) return {};
    const size_t last_word = clock.rfind(' ') + 1;
    if (const std::string_view own = zone_abbreviated(std::string_view(clock).substr(last_word));
        !own.empty()) {
        zone = own;
        clock.resize(last_word);
    }
    const InZone in_zone(zone);
    return analysis::read_date((text += ' ') += clock, style);
}

}  // namespace windrow::extract
