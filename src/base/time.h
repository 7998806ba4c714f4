#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace windrow::inline base {

/// Seconds since 1970 as "2001-06-30T12:00:00Z". For the years 0 to 9999.
std::string format_utc(int64_t seconds);

/// The first and last second of a year, month, day, minute or second.
struct Period {
    int64_t first;
    int64_t last;
};

/// Reads "2001", "2001-06", "2001-06-30", "2001-06-30T12:00" or "2001-06-30T12:00:00Z" as UTC.
std::optional<Period> parse_period(std::string_view text);

class Stopwatch {
  public:
    double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

  private:
    using Clock = std::chrono::steady_clock;
    Clock::time_point start_ = Clock::now();
};

}  // namespace windrow::inline base
