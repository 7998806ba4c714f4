#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats/data/content_lines.h"

namespace windrow::formats {

/// Turns a calendar's local times into UTC, by its own VTIMEZONE components, or else by a zone's name.
class TimeZones {
  public:
    /// Takes each line between BEGIN:VTIMEZONE and its END.
    void add(const ContentLine& line);
    /// Seconds since 1970 for a line such as DTSTART. A time in no known zone is local.
    std::optional<int64_t> seconds_of(const ContentLine& line) const;
    /// Whether such a line names a zone that is not known.
    bool lacks_zone_of(const ContentLine& line) const;

  private:
    /// A stretch of standard or summer time. Only yearly rules by weekday recur, as real zones have them.
    struct Observance {
        int64_t start = 0;
        int64_t offset = 0;
        std::optional<std::chrono::month> month = {};
        /// Such as 2 for the second, or -1 for the last.
        int week = 0;
        std::chrono::weekday day = {};
        int64_t until = INT64_MAX;

        void read_rule(std::string_view rule);
        int64_t onset_in(std::chrono::year year) const;
        /// When it last began, up to `time`.
        std::optional<int64_t> last_onset(int64_t time) const;
    };

    std::map<std::string, std::vector<Observance>, std::less<>> zones_;
    std::string current_;
};

}  // namespace windrow::formats
