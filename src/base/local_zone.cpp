#include "base/local_zone.h"

namespace windrow::inline base {
namespace {

thread_local TimeZone zone;

}  // namespace

const TimeZone& local_zone() {
    return zone;
}

void set_local_zone(std::string_view name) {
    if (name.empty()) name = "UTC";
    if (name != zone.name()) zone = TimeZone(name);
}

}  // namespace windrow::inline base
