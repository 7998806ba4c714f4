#pragma once

#include <map>
#include <optional>
#include <string>

#include "index/read/index.h"
#include "search/relations/bounded_cache.h"

namespace windrow::review {

/// Tells the volumes of split sets, most of which only their names and their neighbours mark. Their bytes
/// hold other documents, which no screen has seen there. It caches, so keep one for many questions.
class SplitSets {
  public:
    explicit SplitSets(const index::Index& index) : index_(index) {}

    bool is_first_volume(const Item& item);
    /// Also true of the child that joins the volumes of a set inside a container.
    bool is_later_volume(const Item& item);
    /// For a first volume inside a container: whether its set was joined, and read in full.
    bool is_read_as_joined(const Item& first) const;

  private:
    /// The item beside this one whose name has `ending`, in either case, in place of its last `cut` bytes.
    std::optional<Item> find_beside(const Item& item, size_t cut, std::string_view ending);
    const std::map<std::string, RowRef>& volumes_in(const ItemId& parent);

    const index::Index& index_;
    /// For a container, its children that are named as first or second volumes, by their paths in lower case.
    search::BoundedCache<ItemId, std::map<std::string, RowRef>> volumes_;
};

}  // namespace windrow::review
