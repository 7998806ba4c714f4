#include "formats/sdk/timestamps.h"

#include <algorithm>
#include <array>
#include <chrono>

#include "base/local_zone.h"

namespace windrow::formats {
namespace {

using namespace std::chrono;

constexpr int64_t start_of(year_month_day date) {
    return sys_seconds(sys_days(date)).time_since_epoch().count();
}

constexpr int64_t windows_epoch = start_of(1601y / 1 / 1);

}  // namespace

int64_t if_set(int64_t seconds) {
    // Those of Windows, OLE, ISO 9660 (its day 0), spreadsheets, the Macintosh, Unix and DOS.
    constexpr std::array epochs = {
        windows_epoch,           start_of(1899y / 12 / 30), start_of(1899y / 12 / 31),
        start_of(1900y / 1 / 1), start_of(1904y / 1 / 1),   start_of(1970y / 1 / 1),
        start_of(1980y / 1 / 1)};
    constexpr int64_t widest_offset = int64_t{14} * 3600;
    const auto is_near = [&](int64_t epoch) {
        return seconds >= epoch - widest_offset && seconds <= epoch + widest_offset;
    };
    const bool is_in_range = seconds >= start_of(1000y / 1 / 1) && seconds < start_of(9999y / 1 / 1);
    return is_in_range && std::ranges::none_of(epochs, is_near) ? seconds : 0;
}

int64_t from_windows_time(uint64_t ticks) {
    constexpr uint64_t ticks_per_second = 10'000'000;
    return if_set(windows_epoch + static_cast<int64_t>(ticks / ticks_per_second));
}

int64_t read_dos_clock(uint32_t stamp) {
    const year_month_day date{year(1980 + static_cast<int>(stamp >> 25)), month(stamp >> 21 & 15),
                              day(stamp >> 16 & 31)};
    const int64_t hour = stamp >> 11 & 31;
    const int64_t minute = stamp >> 5 & 63;
    if (!date.ok() || hour > 23 || minute > 59) return 0;
    return start_of(date) + (hour * 60 + minute) * 60 + int64_t{stamp & 31} * 2;
}

int64_t from_local_clock(int64_t clock) {
    return if_set(clock) == 0 ? 0 : local_zone().to_utc(clock);
}

}  // namespace windrow::formats
