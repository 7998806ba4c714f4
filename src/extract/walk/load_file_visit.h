#pragma once

#include "extract/production/production.h"
#include "extract/walk/visit.h"

namespace windrow::extract {

/// The work on a load file. It opens none of the documents' files, and so soon has rows to spare for other
/// ranks.
class LoadFileVisit final : public Visit {
  public:
    LoadFileVisit(Walk& walk, WorkItem file) : Visit(walk, std::move(file), 0) {}

    Tags read() override;

  private:
    Meta complete_item() override;
    void visit_row(ProducedRow& row);

    uint64_t heads_ = 0;
    Meta findings_;
};

}  // namespace windrow::extract
