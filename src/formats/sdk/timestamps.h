#pragma once

#include <cstdint>

// From the times that files store to seconds since 1970. As in FileTimes, zero stands for no time.
namespace windrow::formats {

/// Zero if the time is the start of some format's calendar, such as 1980-01-01 00:00, in any zone. Programs
/// write that when they have no time to give.
int64_t if_set(int64_t seconds);

/// For a FILETIME, which counts from 1601 in UTC.
int64_t from_windows_time(uint64_t ticks);

/// What the clock showed, counted as if it ran in UTC. The date is the upper half of `stamp`.
int64_t read_dos_clock(uint32_t stamp);

/// For a clock that ran in the local zone.
int64_t from_local_clock(int64_t clock);

inline int64_t from_dos_time(uint32_t stamp) {
    return from_local_clock(read_dos_clock(stamp));
}

}  // namespace windrow::formats
