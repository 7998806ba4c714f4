#include "search/match/tasks.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <future>
#include <mutex>
#include <system_error>
#include <vector>

namespace windrow::search {
namespace {

struct Cancelled : std::exception {};

}  // namespace

void run_tasks(size_t count, size_t threads, const Check& check,
               const std::function<void(size_t, const Check&)>& task) {
    if (std::min(count, threads) <= 1) {
        for (size_t number = 0; number < count; ++number) task(number, check);
        return;
    }
    std::atomic<size_t> next = 0;
    std::atomic<bool> has_failed = false;
    std::exception_ptr failure;
    const auto guarded = [&](const auto& work) {
        try {
            work();
        } catch (...) {
            if (!has_failed.exchange(true)) failure = std::current_exception();
        }
    };
    const auto work_with = [&](const Check& own_check) {
        guarded([&] {
            for (size_t number = 0; !has_failed && (number = next++) < count;) task(number, own_check);
        });
    };
    const Check notice_failure = [&] {
        if (has_failed) throw Cancelled();
    };

    std::vector<std::future<void>> others;
    try {
        while (others.size() + 1 < std::min(count, threads))
            others.push_back(std::async(std::launch::async, work_with, std::cref(notice_failure)));
    } catch (const std::system_error&) {
        // The process may have no more threads. Those that it has do the work.
    }
    work_with([&] {
        notice_failure();
        check();
    });
    for (const std::future<void>& other : others) {
        while (other.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) {
            if (!has_failed) guarded(check);
        }
    }
    if (failure) std::rethrow_exception(failure);
}

}  // namespace windrow::search
