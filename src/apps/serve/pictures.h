#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "apps/serve/child.h"
#include "pipeline/config/picture_request.h"

namespace windrow::apps {

/// Whether it is of a kind whose pages show more than its text does, and this build can draw them.
bool has_pages(const Item& item);

/// Has pages drawn from items' natives. The few workers stay for a while, and so LibreOffice stays warm.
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
