#pragma once

#include <vector>

#include "index/read/index.h"

namespace windrow::index {

/// Removes rows from the manifest that an index was opened with. Nothing counts until that is committed.
class Remover {
  public:
    Remover(const Index& index, Manifest& manifest);

    /// A row may be named more than once.
    void remove(RowRef first, uint32_t count = 1);
    void restore(RowRef row);
    void write_sets();

  private:
    const Index& index_;
    Manifest& manifest_;
    std::vector<RowSet> sets_;
};

/// Writes a segment's bitmap for the job with that generation, and names it in the record.
void write_removed_rows(const std::string& index, uint64_t generation, SegmentRecord& segment,
                        const RowSet& rows);

}  // namespace windrow::index
