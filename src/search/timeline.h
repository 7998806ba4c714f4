#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>

#include "base/json.h"
#include "model/meta.h"

namespace windrow::search {

/// In seconds since 1970.
std::optional<int64_t> date_in(const Meta& meta);

/// Counts items by day, month or year in UTC, whichever gives a readable number of bars.
class Timeline {
  public:
    Timeline() = default;
    Timeline(const Timeline&) = delete;
    Timeline& operator=(const Timeline&) = delete;

    void add(std::optional<int64_t> date);
    /// A few stray dates, as wrong clocks give, go into a bar at each end and do not stretch the scale.
    void write(JsonWriter& json) const;

  private:
    std::map<std::chrono::sys_days, uint64_t> days_;
    /// The entry that was counted last, as neighbours often share a day.
    std::pair<const std::chrono::sys_days, uint64_t>* last_ = nullptr;
    uint64_t dated_ = 0;
    uint64_t undated_ = 0;
};

}  // namespace windrow::search
