#include "base/time.h"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <ctime>

#include "base/ascii.h"

namespace windrow::inline base {

std::string format_utc(int64_t seconds) {
    const time_t time = seconds;
    std::tm parts{};
    ::gmtime_r(&time, &parts);
    return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}Z", parts.tm_year + 1900, parts.tm_mon + 1,
                       parts.tm_mday, parts.tm_hour, parts.tm_min, parts.tm_sec);
}

std::optional<Period> parse_period(std::string_view text) {
    using namespace std::chrono;
    constexpr std::array<std::string_view, 6> separators = {"", "-/.", "-/.", "Tt ", ":", ":"};
    std::array<int, 6> parts = {0, 1, 1, 0, 0, 0};
    if (text.ends_with('Z') || text.ends_with('z')) text.remove_suffix(1);

    size_t given = 0;
    for (; given < parts.size() && !text.empty(); ++given) {
        if (given > 0) {
            if (separators[given].find(text[0]) == std::string_view::npos) return std::nullopt;
            text.remove_prefix(1);
        }
        if (text.empty() || !is_digit(text[0])) return std::nullopt;
        const size_t digits = std::from_chars(text.begin(), text.end(), parts[given]).ptr - text.begin();
        if (given == 0 ? digits != 4 : digits > 2) return std::nullopt;
        text.remove_prefix(digits);
    }
    const year_month_day date{year(parts[0]), month(parts[1]), day(parts[2])};
    if (given == 0 || !text.empty() || !date.ok() || parts[3] > 23 || parts[4] > 59 || parts[5] > 59) {
        return std::nullopt;
    }

    const sys_seconds first = sys_days(date) + hours(parts[3]) + minutes(parts[4]) + seconds(parts[5]);
    const std::array<sys_seconds, 6> ends = {sys_days(date + years(1)), sys_days(date + months(1)),
                                             first + days(1),           first + hours(1),
                                             first + minutes(1),        first + seconds(1)};
    return Period{first.time_since_epoch().count(), ends[given - 1].time_since_epoch().count() - 1};
}

}  // namespace windrow::inline base
