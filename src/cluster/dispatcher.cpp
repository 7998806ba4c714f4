#include "cluster/dispatcher.h"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <map>
#include <utility>

#include "base/error.h"
#include "base/serial.h"

namespace windrow {

struct Dispatcher::Request {
    enum class Verb : uint8_t { add, next, reserve, leave, leave_early };

    Verb verb = Verb::add;
    std::vector<Task> tasks;
    std::string counter;
    uint64_t count = 0;
    Tally tally;

    auto members() { return std::tie(verb, tasks, counter, count, tally); }
};

/// Rank 0's side.
class Dispatcher::Service {
  public:
    Service(Cluster& cluster, std::function<void(const Tally&)> watch)
        : cluster_(cluster), watch_(std::move(watch)) {}

    void listen(const std::stop_token& stop) {
        Backoff backoff;
        for (int present = cluster_.size() - 1; present > 0 && !stop.stop_requested();) {
            if (const std::optional<Cluster::Message> message =
                    cluster_.try_receive(Cluster::anyone, Tag::request)) {
                auto request = unpack<Request>(message->bytes);
                if (request.verb >= Request::Verb::leave) --present;
                handle(message->from, std::move(request));
                backoff = {};
            }
            backoff.wait();
        }
    }

    void handle(int from, Request request) {
        const std::lock_guard lock(mutex_);
        watch_(ending_.total += request.tally);
        switch (request.verb) {
            case Request::Verb::add:
                for (Task& task : request.tasks) enqueue(std::move(task));
                break;
            case Request::Verb::next: idle_.push_back(from); break;
            case Request::Verb::reserve: {
                uint64_t& counter = counters_[request.counter];
                reply(from, pack(std::exchange(counter, counter + request.count)));
                break;
            }
            case Request::Verb::leave: break;
            case Request::Verb::leave_early: ending_.stopped_early = true; break;
        }
        hand_out();
    }

    std::optional<std::string> await_own_reply() {
        std::unique_lock lock(mutex_);
        replied_.wait_for(lock, std::chrono::seconds(1), [&] { return own_reply_.has_value(); });
        return std::exchange(own_reply_, std::nullopt);
    }

    const Ending& ending() const { return ending_; }

  private:
    static bool is_lighter(const Task& a, const Task& b) { return a.weight < b.weight; }

    void enqueue(Task task) {
        if (task.explores) {
            exploring_.push_back(std::move(task));
            return;
        }
        queued_bytes_ += task.bytes.size();
        working_.push_back(std::move(task));
        std::ranges::push_heap(working_, is_lighter);
    }

    std::string dequeue() {
        // Knowing all the work lets the largest start first, but not at any price in memory.
        constexpr size_t most_queued_bytes = size_t{32} << 20;
        const bool explore = !exploring_.empty() && queued_bytes_ < most_queued_bytes;
        if (!explore) std::ranges::pop_heap(working_, is_lighter);
        std::vector<Task>& queue = explore ? exploring_ : working_;
        std::string bytes = std::move(queue.back().bytes);
        queue.pop_back();
        if (!explore) queued_bytes_ -= bytes.size();
        return bytes;
    }

    /// An empty reply means that there are no more tasks.
    void hand_out() {
        const auto has_tasks = [&] { return !exploring_.empty() || !working_.empty(); };
        const bool is_over =
            ending_.stopped_early || (!has_tasks() && std::cmp_equal(idle_.size(), cluster_.size()));
        for (; !idle_.empty() && (is_over || has_tasks()); idle_.pop_front()) {
            reply(idle_.front(), is_over ? std::string() : dequeue());
        }
    }

    void reply(int to, std::string bytes) {
        if (to != 0) return cluster_.send(to, Tag::reply, bytes);
        own_reply_ = std::move(bytes);
        replied_.notify_one();
    }

    Cluster& cluster_;
    std::function<void(const Tally&)> watch_;
    std::mutex mutex_;
    std::condition_variable replied_;
    std::optional<std::string> own_reply_;

    std::vector<Task> exploring_;
    /// A heap.
    std::vector<Task> working_;
    size_t queued_bytes_ = 0;
    std::deque<int> idle_;
    std::map<std::string, uint64_t> counters_;
    Ending ending_;
};

Dispatcher::Dispatcher(Cluster& cluster, std::function<void(const Tally&)> watch) : cluster_(cluster) {
    if (!cluster.is_first()) return;
    service_ = std::make_unique<Service>(cluster, std::move(watch));
    listener_ = std::jthread([this](const std::stop_token& stop) {
        try {
            service_->listen(stop);
        } catch (const std::exception& error) {
            print_diagnostic(error.what());
            cluster_.abort(exit_failed);
        }
    });
}

Dispatcher::~Dispatcher() = default;

void Dispatcher::post(Request request) {
    request.tally = std::exchange(unreported_, {});
    since_message_ = {};
    if (service_) {
        service_->handle(0, std::move(request));
    } else {
        cluster_.send(0, Tag::request, pack(request));
    }
}

std::string Dispatcher::await_reply(const std::function<void()>& while_waiting) {
    for (Backoff backoff;; while_waiting()) {
        if (service_) {
            if (std::optional<std::string> reply = service_->await_own_reply()) return std::move(*reply);
        } else {
            if (auto message = cluster_.try_receive(0, Tag::reply)) return std::move(message->bytes);
            backoff.wait();
        }
    }
}

void Dispatcher::add(std::vector<Task> tasks) {
    post({Request::Verb::add, std::move(tasks)});
}

std::optional<std::string> Dispatcher::next(const std::function<void()>& while_waiting) {
    post({Request::Verb::next});
    std::string task = await_reply(while_waiting);
    return task.empty() ? std::nullopt : std::optional(std::move(task));
}

uint64_t Dispatcher::reserve(const std::string& counter, uint64_t count) {
    post({Request::Verb::reserve, {}, counter, count});
    return unpack<uint64_t>(await_reply([] {}));
}

void Dispatcher::report() {
    // However many ranks there are, rank 0 gets at most about a thousand reports a second.
    if (since_message_.seconds() >= std::max(0.2, cluster_.size() / 1000.0)) add({});
}

Dispatcher::Ending Dispatcher::finish(bool stopped_early) {
    post({stopped_early ? Request::Verb::leave_early : Request::Verb::leave});
    if (!service_) return {};
    listener_.join();
    return service_->ending();
}

}  // namespace windrow
