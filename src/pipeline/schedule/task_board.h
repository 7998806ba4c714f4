#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "model/tags.h"

namespace windrow::pipeline {

struct Task {
    enum class Order : uint8_t {
        /// The heaviest goes first.
        by_weight,
        /// It mostly yields other tasks, so it goes before those by weight, until many of them are waiting.
        explores,
        /// Before all others.
        urgent,
    };

    std::string bytes;
    Order order = Order::by_weight;
    uint64_t weight = 0;
    /// It is handed out this many times in a row, numbered from 0.
    uint64_t copies = 1;
    /// Only a rank with all these tags gets it.
    Tags needs = {};

    auto members() { return std::tie(bytes, order, weight, copies, needs); }
};

/// Work donation: when a busy rank is willing to turn some of its own work into tasks.
enum class Donate : uint8_t {
    /// When a rank has nothing to do.
    if_idle,
    /// Before that, when few tasks are left.
    if_short,
    /// Whenever few urgent tasks are left.
    always,
};

/// What rank 0 tells a rank.
struct Answer {
    enum class Kind : uint8_t { task, end, number, tasks_wanted };

    Kind kind = Kind::end;
    /// A task's copy, a counter's value, or how many tasks are wanted.
    uint64_t number = 0;
    std::string bytes = {};

    auto members() { return std::tie(kind, number, bytes); }
};

/// Decides which rank does which task. Each change answers all the ranks that it can.
class TaskBoard {
  public:
    using Tell = std::function<void(int rank, Answer answer)>;

    TaskBoard(const std::vector<Tags>& tags_of_ranks, Tell tell);

    void add(std::vector<Task> tasks);
    /// The answer is a task, or the end once every rank is asking and no task is left. The rank is no
    /// longer a donor.
    void ask(int rank);
    /// Notes that a busy rank could donate work. The answer, if it ever comes, says how many tasks are
    /// wanted.
    void add_donor(int rank, Donate when);
    /// From now on, all who ask get the end.
    void close();

  private:
    struct Queued {
        Task task;
        uint64_t given = 0;
    };

    struct Queue {
        std::deque<Queued> urgent;
        std::vector<Queued> exploring;
        /// A heap.
        std::vector<Queued> by_weight;
        /// With all copies.
        uint64_t count = 0;
        /// Of all but the exploring.
        size_t bytes = 0;
    };

    static Answer take(Queue& queue);
    void answer();
    void hand_out();
    void ask_donors();

    Tell tell_;
    /// By what their tasks need.
    std::map<Tags, Queue> queues_;
    Queue& for_anyone_;
    /// By their tags.
    std::map<Tags, std::deque<int>> idle_;
    size_t idle_count_ = 0;
    std::vector<std::deque<int>*> idle_list_of_rank_;
    /// The ranks that donate on each condition, in the order in which they said so.
    std::map<Donate, std::map<uint64_t, int>> donors_;
    std::vector<std::pair<Donate, uint64_t>> donor_entry_of_rank_;
    uint64_t donors_added_ = 0;
    bool closed_ = false;
};

}  // namespace windrow::pipeline
