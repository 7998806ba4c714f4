#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "analysis/similarity/fingerprint.h"
#include "index/read/index.h"
#include "search/relations/arrivals.h"
#include "search/relations/bounded_cache.h"

namespace windrow::search {

/// Exact duplicates. It caches, so it belongs to one thread; keep one for many questions.
class Copies {
  public:
    explicit Copies(const index::Index& index) : index_(index), arrivals_(index) {}

    /// Of a file's bytes, or of a message's heading, body and attachments. None if its content is unknown.
    Hash<16> digest(RowRef item) const;
    /// Of a family's head: equal for just the families that fold together, and the same after any rerun or
    /// update. None if it never folds.
    Hash<16> key(RowRef head) const;

    /// For a head, the heads of all families that fold with its own. For another member, what stands for it
    /// in those families. The item is among them, and the kept copy is first. Valid until the next call.
    const std::vector<RowRef>& copies(RowRef item) const;
    /// A quick test: if it is false for a head, its family has no copy.
    bool may_have_copies(RowRef head) const { return candidates(head).size() > 1; }
    /// The head of the family that is kept for the item's own.
    RowRef kept_family(RowRef item) const { return group_of_head(head_of(item)).heads.front(); }
    /// Of all its copies: sorted, and each once.
    std::vector<std::string> custodians(RowRef item) const;

    /// Every item with its digest, itself included, whether they fold or not: attachments too, and those of
    /// other custodians.
    std::vector<RowRef> identical(RowRef item) const;

  private:
    struct Group {
        std::vector<RowRef> heads;
        std::vector<std::string> custodians;
    };

    Hash<16> digest(RowRef row, const Item& item) const;
    Hash<16> key(RowRef row, const Item& item) const;
    RowRef head_of(RowRef item) const;
    void sort_copies(std::vector<RowRef>& rows) const;
    Group make_group(std::vector<RowRef> heads) const;
    const Group& group_of_head(RowRef head) const;
    std::vector<RowRef> candidates(RowRef row) const;
    void load_all_candidates() const;

    const index::Index& index_;
    Arrivals arrivals_;
    mutable BoundedCache<RowRef, std::shared_ptr<const Group>> groups_;
    mutable Group lone_;
    mutable std::vector<RowRef> answer_;
    mutable uint64_t lookups_ = 0;
    /// Once loaded: for each row that shares its look-up key, the next that does, in a ring. In row order.
    mutable std::optional<std::vector<std::pair<RowRef, RowRef>>> rings_;
};

}  // namespace windrow::search
