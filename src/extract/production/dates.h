#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "analysis/words/values.h"

// Dates, times and zones as load files write them.
namespace windrow::extract {

/// Learns from all of a file's dates whether the day or the month comes first.
class DateOrder {
  public:
    void note(std::string_view date);
    /// A style of analysis/words/values.h, or empty. `asked` counts only where the file leaves it open.
    std::string_view style(std::string_view asked) const;

  private:
    bool has_day_first_ = false;
    bool has_month_first_ = false;
};

/// Whether a cell holds no date, as "00/00/0000" does not.
bool is_null_date(std::string_view date);

/// The name that TimeZone takes for such as "EST", "(UTC-06:00) Central Time" or "GMT+1".
std::optional<std::string> find_zone(std::string_view written);

/// `time` may be empty, and so may `zone`, a name from find_zone, for the local zone.
analysis::Reading read_date_and_time(std::string_view date, std::string_view time, std::string_view zone,
                                     std::string_view style);

}  // namespace windrow::extract
