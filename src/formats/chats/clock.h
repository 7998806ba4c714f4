#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>

#include "formats/chats/conversation.h"

namespace windrow::formats::chats {

constexpr int64_t seconds_per_day = 86'400;

/// The job's time zone. It asks the zone once for each day, since asking costs as much as a message does.
class Clock {
  public:
    /// The days since 1970 on the zone's calendar. None for a time before 1970 or after 9999.
    std::optional<int64_t> day_of(Time time);
    /// Such as "2016-01-14T21:55:18.250-08:00". Empty if the time has no day.
    std::string format(Time time);
    /// For seconds since 1970 on the zone's clocks.
    int64_t from_local(int64_t seconds);

  private:
    int64_t offset_at(int64_t seconds);
    int64_t offset_at_start_of(int64_t utc_day);

    std::unordered_map<int64_t, int64_t> offsets_;
};

/// Reads ISO 8601. A time without a zone is in the job's.
Time read_time(std::string_view text);
/// Reads seconds since 1970, with any fraction, or milliseconds. None for 0.
Time read_unix_time(std::string_view text);

}  // namespace windrow::formats::chats
