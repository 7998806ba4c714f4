#pragma once

#include <functional>
#include <optional>
#include <utility>

#include "index/read/index.h"
#include "search/relations/bounded_cache.h"

namespace windrow::search {

/// Finds the messages that a reviewer must read to see all of a thread: those whose text and attachments no
/// later message holds. In any doubt, a message is inclusive. It caches, so it belongs to one thread.
class InclusiveMessages {
  public:
    using Test = std::function<bool(RowRef message)>;

    /// Only the messages that pass `counts` are compared. It is for a reviewer who gets no others.
    explicit InclusiveMessages(
        const index::Index& index, Test counts = [](RowRef) { return true; })
        : index_(index), counts_(std::move(counts)) {}

    /// Nothing for an item that is not a message, or is attached to another item.
    std::optional<bool> is_inclusive(RowRef item) const;
    /// Gives every message that is inclusive, or every one that is not.
    void for_each(bool inclusive, const std::function<void(RowRef)>& take) const;

  private:
    const index::Index& index_;
    Test counts_;
    mutable BoundedCache<RowRef, bool> known_;
};

}  // namespace windrow::search
