#pragma once

#include <chrono>
#include <functional>
#include <list>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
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

/// The ranks of a job, and the only user of MPI. Any thread may send and receive. All ranks must make the
/// same collective calls in the same order, so only the main thread makes them.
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

    /// Collective: rank 0 takes each rank's value, in the order of the ranks. It never holds more than one
    /// large value at a time.
    template <class T, class Take>
    void collect(T value, Take take) {  // NOLINT(performance-unnecessary-value-param): `take` may keep it.
        if (!is_first()) return gather_bytes(pack(value), {});
        take(std::move(value));
        gather_bytes({}, [&](std::string_view bytes) { take(unpack<T>(bytes)); });
    }

    /// Collective: rank 0 gets the values of all ranks in their order, and the others get none.
    template <class T>
    std::vector<T> gather(std::vector<T> values) {
        std::vector<T> all;
        collect(std::move(values), [&](std::vector<T> some) { append(all, std::move(some)); });
        return all;
    }

    /// Collective: every rank gets the values of all ranks, in their order.
    template <class T>
    std::vector<T> all_gather(const std::vector<T>& values) {
        std::vector<T> all;
        all_gather_bytes(pack(values), appender(all));
        return all;
    }

    /// Collective: every rank has values for each rank, and gets those that all ranks have for it.
    template <class T>
    std::vector<T> all_to_all(std::vector<std::vector<T>> for_ranks) {
        std::vector<T> all;
        all_to_all_bytes([&](int rank) { return pack(std::exchange(for_ranks.at(rank), {})); },
                         appender(all));
        return all;
    }

    /// Collective: sets each bit that any rank has set. All ranks must pass the same number of words.
    void unite_bits(std::span<uint64_t> words);
    /// Collective: whether any rank passes true.
    bool any(bool value);

    static std::string library_version();

    /// Ends every rank.
    [[noreturn]] void abort(int status);

  private:
    struct Sending;

    using TakeBytes = std::function<void(std::string_view)>;

    template <class T>
    static void append(std::vector<T>& all, std::vector<T> some) {
        all.insert(all.end(), std::make_move_iterator(some.begin()), std::make_move_iterator(some.end()));
    }
    template <class T>
    static TakeBytes appender(std::vector<T>& all) {
        return [&all](std::string_view bytes) { append(all, unpack<std::vector<T>>(bytes)); };
    }

    std::string broadcast_bytes(std::string bytes);
    /// Rank 0 takes the bytes of all other ranks.
    void gather_bytes(std::string bytes, const TakeBytes& take);
    void all_gather_bytes(std::string bytes, const TakeBytes& take);
    void all_to_all_bytes(const std::function<std::string(int rank)>& bytes_for, const TakeBytes& take);

    template <class Start>
    void complete(Start start);

    std::mutex mutex_;
    std::list<Sending> sendings_;
    int rank_ = 0;
    int size_ = 1;
};

}  // namespace windrow::pipeline
