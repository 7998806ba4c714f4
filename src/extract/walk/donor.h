#pragma once

#include <cstdint>
#include <optional>

#include "extract/walk/spill_file.h"
#include "extract/walk/walk_host.h"

namespace windrow::extract {

/// Work donation: gathers the work items of one work unit into spill files for other ranks.
class Donor {
  public:
    explicit Donor(WorkSharer& sharer) : sharer_(sharer) {}

    /// Whether the next work item should go to another rank.
    bool is_donating() { return spill_ || sharer_.wants_work(); }
    /// Requires content in memory.
    void donate(const WorkItem& work_item);
    /// Hands off a work item at once, in a spill file of its own, to a rank with these tags.
    void send(const WorkItem& work_item, const Tags& needs);
    /// Hands off the spill file that is being filled.
    void flush();

  private:
    WorkSharer& sharer_;
    std::optional<SpillWriter> spill_;
    uint64_t number_ = 0;
    /// Spill files start with one work item and then double, since a work item may take a moment or a minute.
    size_t most_work_items_ = 1;
};

}  // namespace windrow::extract
