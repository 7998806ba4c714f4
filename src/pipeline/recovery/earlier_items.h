#pragma once

#include <map>
#include <optional>
#include <string>

#include "index/read/index.h"

namespace windrow::pipeline {

/// Finds what the index held of a picture or document before its source was read again.
class EarlierItems {
  public:
    explicit EarlierItems(const index::Index& index) : index_(index) {}

    /// The row with the item's id and bytes. If other readers made the source's rows, they may have numbered
    /// them differently, so any row of that source with the same bytes will do.
    std::optional<RowRef> find(const Item& item);

  private:
    void load(const std::string& source);

    const index::Index& index_;
    /// The source that was last searched by digest, and its rows.
    std::string source_;
    std::map<Hash<32>, RowRef> by_digest_;
};

}  // namespace windrow::pipeline
