#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "base/time.h"
#include "pipeline/mpi/cluster.h"
#include "pipeline/schedule/task_board.h"

namespace windrow::pipeline {

/// One phase's services: tasks on demand, and shared counters. A thread on rank 0 provides them, so that
/// rank 0 can work like any other. Every rank makes one, and calls finish.
class Dispatcher {
  public:
    /// Only rank 0's `tags_of_ranks` count.
    explicit Dispatcher(Cluster& cluster, std::vector<Tags> tags_of_ranks = {});
    ~Dispatcher();

    void add(std::vector<Task> tasks);

    struct Assignment {
        std::string bytes;
        uint64_t copy;
    };
    /// Nothing once every rank is waiting and no task is left, or once a rank has stopped early.
    std::optional<Assignment> next(const std::function<void()>& while_waiting);

    /// Whether this rank should turn some of its work into a task. It never waits, so at first it says no.
    bool wants_task(Donate when);

    /// Rank 0 calls it between items, so that requests are answered at once and its listener may sleep.
    void help_serve();

    /// Adds `count` to a counter that starts at 0, and returns its value before.
    uint64_t reserve(const std::string& counter, uint64_t count);

    /// Rank 0 waits for the others. Once a rank has stopped early, no more tasks are handed out.
    void finish(bool stopped_early = false);

  private:
    struct Request;
    class Service;

    void post(Request request);
    /// Deals with tasks_wanted itself.
    std::optional<Answer> try_receive(bool may_wait);
    Answer await_answer(const std::function<void()>& while_waiting);

    Cluster& cluster_;
    std::optional<Donate> donates_;
    uint64_t tasks_wanted_ = 0;
    Stopwatch since_look_;
    Stopwatch since_help_;
    std::unique_ptr<Service> service_;
    std::jthread listener_;
};

}  // namespace windrow::pipeline
