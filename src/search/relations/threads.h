#pragma once

#include <optional>
#include <vector>

#include "index/read/index.h"
#include "search/relations/bounded_cache.h"

namespace windrow::search {

struct ThreadMember {
    RowRef item;
    /// The nearest message that it answers, of those in the index. It always comes earlier in the list.
    std::optional<RowRef> parent;
    /// 0 without a parent.
    uint32_t depth = 0;
};

/// Messages that Message-ID, In-Reply-To and References join, also through one that is missing.
/// It caches, so it belongs to one thread.
class Threads {
  public:
    explicit Threads(const index::Index& index) : index_(index) {}

    /// The item and all others of its thread, copies included: each message before its answers, and those by
    /// date. Empty for what is not a message.
    std::vector<ThreadMember> members(RowRef item) const;

    /// Equal for all messages of a thread, and made from its first Message-ID. None for what is not a
    /// message.
    Hash<16> id(RowRef item) const;

  private:
    const index::Index& index_;
    mutable BoundedCache<RowRef, Hash<16>> ids_;
};

}  // namespace windrow::search
