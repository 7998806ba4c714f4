#pragma once

#include <vector>

#include "extract/fetch/native.h"
#include "extract/walk/walk_host.h"
#include "index/read/index.h"
#include "pipeline/phases/rank.h"
#include "pipeline/schedule/task_board.h"

// `windrow ocr`: each pending item is fetched from its source and read again as a work unit of its own, an
// OCR overlay, whose rows then replace the item's. Nothing else in the source is redone.
namespace windrow::pipeline {

/// On rank 0: tasks for the pending items that match the job's query, with all of a source's in one.
std::vector<Task> plan_ocr_overlays(const Rank& rank);

class OcrOverlays {
  public:
    OcrOverlays(const Rank& rank, const index::Index& index, extract::WalkHost host)
        : rank_(rank), index_(index), host_(host) {}

    /// Puts each item in a spill file, and adds a task for it.
    void fetch(const std::vector<RowRef>& items, const std::function<void(Task)>& add_task);
    /// Whether an item that was read again is better than it was. If not, it says why.
    bool accept(const Item& item) const;

  private:
    void fetch_from_source(std::span<const RowRef> items, const std::function<void(Task)>& add_task);
    extract::WorkItem make_work_item(RowRef row, const Content& content) const;

    const Rank& rank_;
    const index::Index& index_;
    extract::WalkHost host_;
};

}  // namespace windrow::pipeline
