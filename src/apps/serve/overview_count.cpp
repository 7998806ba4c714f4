#include "apps/serve/overview_count.h"

#include "base/stop.h"
#include "search/overview.h"

namespace windrow::apps {

std::string OverviewCount::get() {
    using namespace std::chrono;
    const auto deadline = steady_clock::now() + duration<double>(readers_.seconds_for_a_request());
    const uint64_t serial = readers_.read([](const Reader& reader) { return reader.snapshot.serial; });
    const auto start = [this] {
        return std::async(std::launch::async, [this] {
            return readers_.read([](const Reader& reader) {
                return Overview{reader.snapshot.serial,
                                search::count_overview(reader.index, throw_if_stopped)};
            });
        });
    };
    for (;;) {
        std::unique_lock lock(mutex_);
        if (!count_.valid()) count_ = start();
        const std::shared_future<Overview> count = count_;
        lock.unlock();
        if (count.wait_until(deadline) != std::future_status::ready)
            throw HttpError(Http::unavailable, "the overview is still being counted");

        // It is put back unless it failed or is out of date.
        lock.lock();
        if (!count_.valid() || count_.wait_for(seconds(0)) != std::future_status::ready) continue;
        const std::shared_future<Overview> ready = std::move(count_);
        if (ready.get().serial < serial) continue;
        return search::add_warnings((count_ = ready).get().json, readers_.storage());
    }
}

}  // namespace windrow::apps
