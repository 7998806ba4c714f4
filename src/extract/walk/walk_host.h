#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "extract/walk/steering.h"
#include "extract/walk/work_item.h"

namespace windrow::extract {

/// OCR of some pages of the one item in a spill file, for the rank that is reading it to find.
struct PageRange {
    std::string spill;
    std::string identity;
    uint64_t first = 0;
    uint64_t end = 0;

    auto members() { return std::tie(spill, identity, first, end); }
};

/// What a walker needs of its rank. The defaults are those of a rank that is on its own.
class WalkHost {
  public:
    virtual ~WalkHost() = default;

    virtual void add(const Row& row) = 0;
    /// The work unit is not finished, and the walker's checkpoint accounts for all that was added or handed
    /// off.
    virtual void poll() = 0;
    /// A rough measure of the way through a large file.
    virtual void note_progress(uint64_t /*bytes*/) {}

    /// Says what to suspect if the rank dies now.
    virtual void note_in_hand(const ItemId& id, const ItemProgress& progress) = 0;
    /// Whether the work item was in hand, under that id, when a rank died, and kills again when tried alone.
    virtual bool is_deadly(const ItemId& /*id*/, const WorkItem& /*work item*/) { return false; }

    /// Whether other ranks are short of work.
    virtual bool wants_work() { return false; }
    /// A new spill file's number and path.
    virtual std::pair<uint64_t, std::string> name_spill() = 0;
    virtual void hand_off(uint64_t spill, const Tags& needs) = 0;
    /// The work unit's version has just been cut into slices.
    virtual void share_slices(const Tags& /*needs*/) {}
    virtual void share_pages(const PageRange& /*pages*/, const Tags& /*needs*/) {}
    /// Adds to the bytes that all ranks have unpacked from the work unit's source, and returns the total.
    virtual uint64_t add_unpacked(uint64_t /*bytes*/) { return 0; }

    /// Whether the index holds this very item, and not as pending.
    virtual bool was_recognised(const Item& /*item*/) { return false; }
};

}  // namespace windrow::extract
