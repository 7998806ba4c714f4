#pragma once

#include <string_view>

#include "base/time_zone.h"

namespace windrow::inline base {

/// The zone of the clocks that wrote the source in hand, for dates that state none. UTC until it is set.
const TimeZone& local_zone();
/// An empty name stands for UTC.
void set_local_zone(std::string_view name);

}  // namespace windrow::inline base
