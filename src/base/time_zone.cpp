#include "base/time_zone.h"

#include <cctz/civil_time.h>
#include <cctz/time_zone.h>
#include <fmt/core.h>

#include "base/ascii.h"
#include "base/error.h"

namespace windrow::inline base {
namespace {

/// The library keeps each zone that it has read.
cctz::time_zone load_zone(const std::string& name) {
    const bool is_offset = name.starts_with('+') || name.starts_with('-');
    // The library would also take the path of any file.
    const bool is_name = !name.empty() && is_letter(name[0]) && name.find_first_of(".:") == std::string::npos;
    cctz::time_zone zone;
    if ((is_offset || is_name) && cctz::load_time_zone(is_offset ? "Fixed/UTC" + name + ":00" : name, &zone))
        return zone;
    throw UsageError(fmt::format(
        "there is no time zone `{}`; write one such as America/Chicago, Europe/Berlin, UTC or +02:00", name));
}

}  // namespace

TimeZone::TimeZone(std::string_view name) : name_(equal_ignoring_case(name, "utc") ? "UTC" : name) {
    load_zone(name_);
}

int64_t TimeZone::to_utc(int64_t local) const {
    return cctz::convert(cctz::civil_second() + local, load_zone(name_)).time_since_epoch().count();
}

std::string TimeZone::format(const std::string& pattern, int64_t utc) const {
    return cctz::format(pattern, cctz::time_point<cctz::seconds>(cctz::seconds(utc)), load_zone(name_));
}

}  // namespace windrow::inline base
