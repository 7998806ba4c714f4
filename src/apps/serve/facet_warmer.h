#pragma once

#include <future>
#include <mutex>

#include "apps/serve/readers.h"

namespace windrow::apps {

/// Reads the facets and duplicates of a large index in the background, so that the first broad search need
/// not.
class FacetWarmer {
  public:
    explicit FacetWarmer(Readers& readers) : readers_(readers) {}

    /// Starts, unless that commit is done or under way, or the index is small, huge or in object storage.
    void warm(const Reader& reader);

  private:
    Readers& readers_;
    std::mutex mutex_;
    uint64_t serial_ = 0;
    std::future<void> work_;
};

}  // namespace windrow::apps
