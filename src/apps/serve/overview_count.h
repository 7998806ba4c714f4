#pragma once

#include <cstdint>
#include <future>
#include <mutex>
#include <string>

#include "apps/serve/readers.h"

namespace windrow::apps {

/// The overview of a large index takes minutes, so one thread counts it while requests come and go.
class OverviewCount {
  public:
    explicit OverviewCount(Readers& readers) : readers_(readers) {}

    /// Of the latest commit. Throws HttpError if it is not ready within the time limit.
    std::string get();

  private:
    struct Overview {
        uint64_t serial;
        std::string json;
    };

    Readers& readers_;
    std::mutex mutex_;
    /// None while no count is under way or worth keeping.
    std::shared_future<Overview> count_;
};

}  // namespace windrow::apps
