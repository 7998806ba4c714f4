#pragma once

#include <condition_variable>
#include <future>
#include <mutex>
#include <string>
#include <thread>

#include "extract/digest/digests.h"
#include "model/content.h"

namespace windrow::extract {

/// Hashes a large item on a thread of its own, while it is parsed and its contents go to other ranks.
class Hashing {
  public:
    /// How far it goes ahead of a parser that it follows.
    static constexpr uint64_t lead = uint64_t{16} << 20;

    /// Goes on from an earlier state(), if there is one. The content must outlive it.
    Hashing(const Content& content, std::string state);

    std::string state() const;
    /// Says how far the parser is, in a file too large to stay in the page cache. Hashing then keeps close to
    /// it, so that the file is read from its disk once, and frees the cache behind them both.
    void follow(uint64_t parsed);
    /// Whether it is at most `lead` behind an offset, or has ended. Waits a moment at most.
    bool has_neared(uint64_t offset);
    /// Stops following. Waits a moment at most.
    bool is_done();
    /// Throws Trouble if the bytes could not be read.
    Digests finish() { return digests_.get(); }

  private:
    Digests run(const Content& content, const std::stop_token& stop);

    mutable std::mutex mutex_;
    std::condition_variable_any parser_moved_;
    std::condition_variable hashing_moved_;
    uint64_t hashed_ = 0;
    /// 0 until it follows.
    uint64_t parsed_ = 0;
    std::string state_;
    std::future<Digests> digests_;
    std::jthread thread_;
};

}  // namespace windrow::extract
