#pragma once

#include <functional>
#include <optional>

#include "extract/walk/walk.h"

namespace windrow::extract {

/// Does work units: parses an item and all inside it, and gives their rows. While other ranks are short of
/// work, they get children and text chunks in spill files; the rows are the same wherever they are made.
class Walker {
  public:
    Walker(ExtractSettings settings, Steering steering, WalkHost host)
        : tools_{std::move(settings), std::move(steering)}, host_(host) {}

    /// For a top-level item or a slice. `last_check` can name trouble once the file is read. Returns the tags
    /// that this rank lacks to go on, and none if the work unit is finished.
    Tags walk_file(const WorkUnit& unit, WorkItem file, const std::function<Outcome()>& last_check);
    void walk_spill(const WorkUnit& unit, SpillReader reader);
    /// Reads share number `share` of `shares`, counting from the last page.
    void read_shared_pages(const PageRange& pages, uint64_t share, uint64_t shares);

    /// Call it before recording the progress of an unfinished walk. It hands off the spill file that is being
    /// filled, and adds the state of the digests to the progress.
    void prepare_checkpoint();
    /// Of the walk begun last, also if an exception has ended it.
    const UnitProgress& progress() const { return walk_.value().progress; }

  private:
    Walk& start(const WorkUnit& unit);

    WalkTools tools_;
    WalkHost host_;
    std::optional<Walk> walk_;
};

}  // namespace windrow::extract
