#pragma once

#include <cstdint>
#include <optional>

#include "extract/walk/spill_file.h"
#include "extract/walk/walk_host.h"

namespace windrow::extract {

/// Gathers work items into spill files for other ranks.
class Feeder {
  public:
    explicit Feeder(WalkHost& host) : host_(host) {}

    /// Spill files start with one work item and then double, since a work item may take a moment or a minute.
    void start_unit() { most_work_items_ = 1; }
    /// Whether it would take a work item now.
    bool is_hungry() { return spill_ || host_.wants_work(); }
    /// Requires content in memory.
    void feed(const WorkItem& work_item);
    /// In a spill file of its own.
    void send(const WorkItem& work_item, const Tags& needs);
    /// Hands off the spill file that is being filled.
    void flush();

  private:
    WalkHost& host_;
    std::optional<SpillWriter> spill_;
    uint64_t number_ = 0;
    size_t most_work_items_ = 1;
};

}  // namespace windrow::extract
