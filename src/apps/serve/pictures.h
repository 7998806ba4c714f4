#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "apps/serve/child.h"
#include "pipeline/config/picture_request.h"

namespace windrow::apps {

/// Whether the item's pages show more than its text does, and this build can draw them.
bool has_pages(const Item& item);

/// Asks a few worker processes for pictures of pages. They stay for a while, so LibreOffice starts only once.
class Pictures {
  public:
    Pictures(const std::string& index, const std::string& passwords, double seconds_to_wait);

    /// Pages count from 1; for 0 they are only counted.
    pipeline::Picture get(const Item& item, uint64_t page);

  private:
    struct Worker {
        std::timed_mutex mutex;
        std::optional<ChildProcess> process;
    };

    File request_;
    double seconds_to_wait_;
    std::vector<Worker> workers_;
};

}  // namespace windrow::apps
