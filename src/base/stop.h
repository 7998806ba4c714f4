#pragma once

#include <exception>

namespace windrow::inline base {

/// Unwinds the work in hand after a request to stop.
class Stopped : public std::exception {};

/// From now on SIGUSR1, SIGTERM and the first SIGINT only ask the process to stop.
void catch_stop_signals();
void request_stop();
bool stop_requested();

inline void throw_if_stopped() {
    if (stop_requested()) throw Stopped();
}

}  // namespace windrow::inline base
