#include "base/stop.h"

#include <atomic>
#include <csignal>
#include <initializer_list>

namespace windrow::inline base {
namespace {

std::atomic<bool> requested = false;

}  // namespace

void catch_stop_signals() {
    for (const int signal : {SIGUSR1, SIGTERM, SIGINT}) {
        struct sigaction action {};
        action.sa_handler = [](int) { request_stop(); };
        action.sa_flags = static_cast<int>(SA_RESTART | (signal == SIGINT ? SA_RESETHAND : 0U));
        ::sigaction(signal, &action, nullptr);
    }
}

void request_stop() {
    requested.store(true, std::memory_order_relaxed);
}

bool stop_requested() {
    return requested.load(std::memory_order_relaxed);
}

}  // namespace windrow::inline base
