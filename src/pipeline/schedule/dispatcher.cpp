#include "pipeline/schedule/dispatcher.h"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <utility>

#include "base/activity.h"
#include "base/error.h"

namespace windrow::pipeline {

struct Dispatcher::Request {
    enum class Verb : uint8_t { add, next, donate, reserve, leave, leave_early };

    Verb verb = Verb::add;
    std::vector<Task> tasks = {};
    std::string counter = {};
    uint64_t count = 0;
    Donate when = Donate::if_idle;

    auto members() { return std::tie(verb, tasks, counter, count, when); }
};

/// Rank 0's side.
class Dispatcher::Service {
  public:
    Service(Cluster& cluster, const std::vector<Tags>& tags_of_ranks)
        : cluster_(cluster),
          board_(tags_of_ranks, [this](int to, Answer answer) { tell(to, std::move(answer)); }) {}

    void listen(const std::stop_token& stop) {
        // Waking is dear, and it takes the core from this rank's own work.
        constexpr auto while_helped = std::chrono::milliseconds(3);
        for (Backoff backoff; present_ > 0 && !stop.stop_requested();) {
            if (serve()) {
                backoff = {};
            } else if (is_helped_.exchange(false)) {
                std::unique_lock lock(mutex_);
                help_ended_.wait_for(lock, while_helped);
            } else {
                backoff.wait();
            }
        }
    }

    /// For the main thread, between its items.
    void help() {
        is_helped_ = true;
        serve();
    }

    void end_help() {
        is_helped_ = false;
        help_ended_.notify_one();
    }

    void handle(int from, Request request) {
        const std::lock_guard lock(mutex_);
        switch (request.verb) {
            case Request::Verb::add: return board_.add(std::move(request.tasks));
            case Request::Verb::next: return board_.ask(from);
            case Request::Verb::donate: return board_.add_donor(from, request.when);
            case Request::Verb::reserve: {
                uint64_t& counter = counters_[request.counter];
                return tell(from, {Answer::Kind::number, std::exchange(counter, counter + request.count)});
            }
            case Request::Verb::leave_early: board_.close(); [[fallthrough]];
            case Request::Verb::leave: return tell(from, {Answer::Kind::end});
        }
    }

    std::optional<Answer> take_own_answer(bool may_wait) {
        std::unique_lock lock(mutex_);
        if (may_wait && own_answers_.empty()) end_help();
        if (may_wait)
            answered_.wait_for(lock, std::chrono::seconds(1), [&] { return !own_answers_.empty(); });
        if (own_answers_.empty()) return std::nullopt;
        Answer answer = std::move(own_answers_.front());
        own_answers_.pop_front();
        return answer;
    }

  private:
    /// Whether there was a request.
    bool serve() {
        // A rank's requests must be handled in their order.
        const std::lock_guard lock(serving_);
        const std::optional<Cluster::Message> message = cluster_.try_receive(Cluster::anyone, Tag::request);
        if (!message) return false;
        auto request = unpack<Request>(message->bytes);
        const bool leaves = request.verb >= Request::Verb::leave;
        handle(message->from, std::move(request));
        present_ -= leaves ? 1 : 0;
        return true;
    }

    void tell(int to, Answer answer) {
        if (to != 0) return cluster_.start_sending(to, Tag::reply, pack(answer));
        own_answers_.push_back(std::move(answer));
        answered_.notify_one();
    }

    Cluster& cluster_;
    std::atomic<int> present_ = cluster_.size() - 1;
    std::atomic<bool> is_helped_ = false;
    std::condition_variable help_ended_;
    std::mutex serving_;
    std::mutex mutex_;
    std::condition_variable answered_;
    std::deque<Answer> own_answers_;
    TaskBoard board_;
    std::map<std::string, uint64_t> counters_;
};

Dispatcher::Dispatcher(Cluster& cluster, std::vector<Tags> tags_of_ranks) : cluster_(cluster) {
    if (!cluster.is_first()) return;
    tags_of_ranks.resize(cluster.size());
    service_ = std::make_unique<Service>(cluster, tags_of_ranks);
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
    if (service_) {
        service_->handle(0, std::move(request));
    } else {
        cluster_.send(0, Tag::request, pack(request));
    }
}

std::optional<Answer> Dispatcher::try_receive(bool may_wait) {
    std::optional<Answer> answer;
    if (service_) {
        answer = service_->take_own_answer(may_wait);
    } else if (const std::optional<Cluster::Message> message = cluster_.try_receive(0, Tag::reply)) {
        answer = unpack<Answer>(message->bytes);
    }
    if (!answer || answer->kind != Answer::Kind::tasks_wanted) return answer;
    tasks_wanted_ = answer->number;
    donates_.reset();
    return std::nullopt;
}

Answer Dispatcher::await_answer(const std::function<void()>& while_waiting) {
    const Doing waiting(Activity::waiting);
    for (Backoff backoff;; while_waiting()) {
        if (std::optional<Answer> answer = try_receive(true)) return std::move(*answer);
        if (!service_) backoff.wait();
    }
}

void Dispatcher::add(std::vector<Task> tasks) {
    tasks_wanted_ -= std::min<uint64_t>(tasks_wanted_, tasks.size());
    post({Request::Verb::add, std::move(tasks)});
}

std::optional<Dispatcher::Assignment> Dispatcher::next(const std::function<void()>& while_waiting) {
    post({Request::Verb::next});
    Answer answer = await_answer(while_waiting);
    donates_.reset();
    tasks_wanted_ = 0;
    if (answer.kind == Answer::Kind::end) return std::nullopt;
    return Assignment{std::move(answer.bytes), answer.number};
}

bool Dispatcher::wants_task(Donate when) {
    // Looking for a message costs more than a small record does.
    constexpr double seconds_between_looks = 100e-6;
    if (tasks_wanted_ > 0 || cluster_.size() == 1) return tasks_wanted_ > 0;
    if (std::exchange(donates_, when) != when) {
        post({.verb = Request::Verb::donate, .when = when});
    } else if (since_look_.seconds() < seconds_between_looks) {
        return false;
    }
    since_look_ = {};
    try_receive(false);
    return tasks_wanted_ > 0;
}

void Dispatcher::help_serve() {
    constexpr double seconds_between_helps = 200e-6;
    // With more ranks the listener is seldom asleep, and must not be slow to wake.
    constexpr int most_ranks = 8;
    if (!service_ || cluster_.size() == 1 || cluster_.size() > most_ranks ||
        since_help_.seconds() < seconds_between_helps)
        return;
    since_help_ = {};
    service_->help();
}

uint64_t Dispatcher::reserve(const std::string& counter, uint64_t count) {
    post({Request::Verb::reserve, {}, counter, count});
    return await_answer([] {}).number;
}

void Dispatcher::finish(bool stopped_early) {
    post({stopped_early ? Request::Verb::leave_early : Request::Verb::leave});
    // No answer to a donor is then left for the next phase to find.
    await_answer([] {});
    if (!service_) return;
    service_->end_help();
    listener_.join();
}

}  // namespace windrow::pipeline
