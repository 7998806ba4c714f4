#pragma once

#include <chrono>
#include <list>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/serial.h"
#include "base/time.h"

namespace windrow::pipeline {

/// Paces a polling loop: it spins for a moment, then sleeps ever longer, up to a millisecond.
/// MPI's own waits would burn a whole core.
class Backoff {
  public:
    void wait();

  private:
    Stopwatch stopwatch_;
    std::chrono::microseconds sleep_{50};
};

/// Messages with one tag from one rank arrive in order.
enum class Tag : int { request, reply, collect, status };

/// The ranks of a job, and the only user of MPI. Any thread may call it.
class Cluster {
  public:
    /// Throws UsageError if MPI does not join all the tasks that the launcher has started.
    Cluster();
    Cluster(const Cluster&) = delete;
    Cluster& operator=(const Cluster&) = delete;
    ~Cluster();

    int rank() const { return rank_; }
    int size() const { return size_; }
    bool is_first() const { return rank_ == 0; }

    struct Message {
        int from;
        std::string bytes;
    };

    static constexpr int anyone = -1;

    void send(int to, Tag tag, std::string_view bytes);
    /// Returns at once, so that a slow receiver holds nobody up.
    void start_sending(int to, Tag tag, std::string bytes);
    std::optional<Message> try_receive(int from, Tag tag);
    std::string receive(int from, Tag tag);

    /// Collective: rank 0's value, for all.
    template <class T>
    T broadcast(const T& value) {
        return unpack<T>(broadcast_bytes(is_first() ? pack(value) : std::string()));
    }

    /// Collective over `count` ranks from `first`, which gets each one's value in turn.
    template <class T, class Take>
    void collect(T value, int first, int count, Take take) {
        if (rank_ != first) return send(first, Tag::collect, pack(value));
        take(std::move(value));
        for (int from = first + 1; from < first + count; ++from) take(unpack<T>(receive(from, Tag::collect)));
    }

    /// Collective over `count` ranks from `first`: that one gets all their values, and the others none.
    template <class T>
    std::vector<T> concatenate(std::vector<T> values, int first, int count) {
        std::vector<T> all;
        collect(std::move(values), first, count, [&](std::vector<T> some) {
            for (T& value : some) all.push_back(std::move(value));
        });
        return all;
    }

    template <class T>
    std::vector<T> concatenate(std::vector<T> values) {
        return concatenate(std::move(values), 0, size_);
    }

    static std::string library_version();

    /// Ends every rank.
    [[noreturn]] void abort(int status);

  private:
    struct Sending;

    std::string broadcast_bytes(std::string bytes);

    template <class Start>
    void complete(Start start);

    std::mutex mutex_;
    std::list<Sending> sendings_;
    int rank_ = 0;
    int size_ = 1;
};

}  // namespace windrow::pipeline
