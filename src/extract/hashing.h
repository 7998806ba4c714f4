#pragma once

#include <future>
#include <mutex>
#include <string>
#include <thread>

#include "extract/digests.h"
#include "model/content.h"

namespace windrow {

/// Hashes a large item on a thread of its own, while it is parsed and its contents go to other ranks.
class Hashing {
  public:
    /// Goes on from an earlier state(), if there is one. The content must outlive it.
    Hashing(const Content& content, std::string state);

    std::string state() const;
    /// Waits a moment at most.
    bool is_done() const;
    /// Throws Trouble if the bytes could not be read.
    Digests finish() { return digests_.get(); }

  private:
    Digests run(const Content& content, const std::stop_token& stop);

    mutable std::mutex mutex_;
    std::string state_;
    std::future<Digests> digests_;
    std::jthread thread_;
};

}  // namespace windrow
