#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <tuple>
#include <vector>

#include "cluster/cluster.h"
#include "store/job_status.h"

namespace windrow {

struct Task {
    std::string bytes;
    /// The heaviest goes first.
    uint64_t weight = 0;
    /// It mostly yields other tasks. Such tasks go before all others, until many are waiting.
    bool explores = false;

    auto members() { return std::tie(bytes, weight, explores); }
};

/// One phase's services: tasks on demand, shared counters and the sum of all progress. A thread on rank 0
/// provides them, so that rank 0 can work like any other. Every rank makes one, and calls finish.
class Dispatcher {
  public:
    /// `watch` is called on rank 0, from either thread but never from both at once.
    Dispatcher(Cluster& cluster, std::function<void(const Tally&)> watch);
    ~Dispatcher();

    void add(std::vector<Task> tasks);
    /// Nothing once every rank is waiting and no task is left, or once a rank has stopped early.
    std::optional<std::string> next(const std::function<void()>& while_waiting);
    /// Adds `count` to a counter that starts at 0, and returns its value before.
    uint64_t reserve(const std::string& counter, uint64_t count);

    /// What this rank has done and not yet reported. It goes with the next message.
    Tally& tally() { return unreported_; }
    /// Sends a message if there has been none for a while.
    void report();

    struct Ending {
        Tally total;
        bool stopped_early = false;
    };

    /// Rank 0 waits for the others, and only its result counts.
    Ending finish(bool stopped_early = false);

  private:
    struct Request;
    class Service;

    void post(Request request);
    std::string await_reply(const std::function<void()>& while_waiting);

    Cluster& cluster_;
    Tally unreported_;
    Stopwatch since_message_;
    std::unique_ptr<Service> service_;
    std::jthread listener_;
};

}  // namespace windrow
