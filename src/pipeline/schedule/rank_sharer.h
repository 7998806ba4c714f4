#pragma once

#include "extract/walk/walk_host.h"
#include "pipeline/phases/rank.h"
#include "pipeline/recovery/run_keeper.h"
#include "pipeline/schedule/dispatcher.h"

namespace windrow::pipeline {

/// Work that ends sooner is not worth sharing.
constexpr double seconds_before_sharing = 0.1;

/// Turns the work that a walk gives away into tasks for other ranks.
class RankSharer final : public extract::WorkSharer {
  public:
    RankSharer(const Rank& rank, Dispatcher& dispatcher, RunKeeper& keeper)
        : rank_(rank), dispatcher_(dispatcher), keeper_(keeper) {}

    /// Call at the start of each work unit.
    void begin_unit() { on_unit_ = {}; }

    bool wants_work() override;
    std::pair<uint64_t, std::string> name_spill() override;
    void hand_off(uint64_t spill, const Tags& needs) override;
    void share_slices(uint64_t slice_size, const Tags& needs) override;
    void share_pages(const extract::PageRange& pages, const Tags& needs) override;
    uint64_t add_unpacked(uint64_t bytes) override;

  private:
    const Rank& rank_;
    Dispatcher& dispatcher_;
    RunKeeper& keeper_;
    Stopwatch on_unit_;
};

}  // namespace windrow::pipeline
