#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace windrow::inline base {

/// A zone of the system's tz database, or a fixed offset. Times are seconds since 1970.
class TimeZone {
  public:
    TimeZone() = default;
    /// Takes "America/Chicago", "UTC" or "+02:00". Throws UsageError.
    explicit TimeZone(std::string_view name);

    const std::string& name() const { return name_; }

    /// The first moment at which the zone's clocks show `local` or later.
    int64_t to_utc(int64_t local) const;
    /// `pattern` is as for strftime.
    std::string format(const std::string& pattern, int64_t utc) const;

  private:
    std::string name_ = "UTC";
};

}  // namespace windrow::inline base
