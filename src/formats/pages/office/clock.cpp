#include "formats/pages/office/clock.h"

#include <dlfcn.h>
#include <sys/time.h>

#include <ctime>
#include <optional>

namespace windrow::formats::office {
namespace {

/// Other threads keep the true time, by which they sleep.
thread_local std::optional<int64_t> stopped_at;

}  // namespace

void stop_clock_at(int64_t seconds) {
    stopped_at = seconds;
}

}  // namespace windrow::formats::office

// These stand in for the C library's functions.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

int clock_gettime(clockid_t clock, timespec* now) noexcept {
    using windrow::formats::office::stopped_at;
    static const auto real = reinterpret_cast<decltype(&clock_gettime)>(::dlsym(RTLD_NEXT, "clock_gettime"));
    if (clock != CLOCK_REALTIME || !stopped_at) return real(clock, now);
    *now = {*stopped_at, 0};
    return 0;
}

int gettimeofday(timeval* now, void* /*zone*/) noexcept {
    timespec exact{};
    const int result = clock_gettime(CLOCK_REALTIME, &exact);
    *now = {exact.tv_sec, exact.tv_nsec / 1000};
    return result;
}

time_t time(time_t* now) noexcept {
    timespec exact{};
    clock_gettime(CLOCK_REALTIME, &exact);
    if (now != nullptr) *now = exact.tv_sec;
    return exact.tv_sec;
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
