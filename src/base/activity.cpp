#include "base/activity.h"

#include <atomic>
#include <ctime>

namespace windrow::inline base {
namespace {

constexpr auto relaxed = std::memory_order_relaxed;

/// The activity changes several times for each item, and the exact clock would take a fiftieth of a job's
/// time. This one moves every few milliseconds, so it samples the activities.
uint64_t now() {
    timespec time{};
    ::clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
    return uint64_t{1'000'000'000} * time.tv_sec + time.tv_nsec;
}

std::atomic<Activity> current = Activity::waiting;
std::atomic<uint64_t> current_since = now();
std::array<std::atomic<uint64_t>, activity_names.size()> spent;
std::atomic<int64_t> disk;

}  // namespace

Activity Doing::switch_to(Activity activity) {
    const Activity before = current.load(relaxed);
    const uint64_t time = now();
    std::atomic<uint64_t>& total = spent[static_cast<size_t>(before)];
    total.store(total.load(relaxed) + time - current_since.load(relaxed), relaxed);
    current_since.store(time, relaxed);
    current.store(activity, relaxed);
    return before;
}

Activity current_activity() {
    return current.load(relaxed);
}

std::array<uint64_t, activity_names.size()> milliseconds_spent() {
    std::array<uint64_t, activity_names.size()> times{};
    const uint64_t since = current_since.load(relaxed);
    times[static_cast<size_t>(current_activity())] = now() - since;
    for (size_t at = 0; at < times.size(); ++at)
        times[at] = (times[at] + spent[at].load(relaxed)) / 1'000'000;
    return times;
}

void note_disk_taken(uint64_t bytes) {
    disk += static_cast<int64_t>(bytes);
}

void note_disk_freed(uint64_t bytes) {
    disk -= static_cast<int64_t>(bytes);
}

int64_t disk_held() {
    return disk;
}

}  // namespace windrow::inline base
