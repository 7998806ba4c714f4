#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "index/read/index.h"

namespace windrow::index {

/// Steps through the entries that all segments' sorted tables have in a range: in key order, and within a key
/// in row order. Entries of removed rows are included.
class MergedEntries {
  public:
    MergedEntries(const Index& index, const KeyRange& range);

    bool done() const { return heap_.empty(); }
    const std::string& key() const { return cursors_[heap_.front()].key(); }
    const Posting& posting() const { return cursors_[heap_.front()].posting(); }
    RowRef row() const { return {heap_.front(), posting().row}; }

    /// Requires !done().
    void next() { next_in_group({}); }
    /// As next(), but the keys that start with `group`, unless it is empty, come segment by segment. That
    /// spares a caller who only counts them the comparisons. The current key must start with `group`.
    void next_in_group(std::string_view group);

  private:
    bool comes_later(uint32_t a, uint32_t b) const;

    /// By segment.
    std::vector<EntryCursor> cursors_;
    /// The segments that have entries left.
    std::vector<uint32_t> heap_;
};

}  // namespace windrow::index
