#pragma once

#include "extract/walk/extract_settings.h"
#include "extract/walk/walk_host.h"

namespace windrow::extract {

/// Counts the bytes that a work unit unpacks, to stop decompression bombs.
class UnpackBudget {
  public:
    UnpackBudget(const ExtractSettings& settings, const WorkUnit& unit, WorkSharer& sharer)
        : settings_(settings), unit_(unit), sharer_(sharer) {}

    uint64_t unpacked() const { return unpacked_; }
    /// How much may be unpacked from an item of this size.
    uint64_t allowance_for(uint64_t size) const;
    /// Throws Trouble (limit) if the work unit's count would pass `ceiling`, or if all ranks together have
    /// used up the source's allowance.
    void charge(uint64_t bytes, uint64_t ceiling);

  private:
    const ExtractSettings& settings_;
    const WorkUnit& unit_;
    WorkSharer& sharer_;
    uint64_t unpacked_ = 0;
    uint64_t unpacked_and_shared_ = 0;
    bool is_source_exhausted_ = false;
};

}  // namespace windrow::extract
