#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "index/format/places.h"
#include "index/read/index.h"

namespace windrow::index {

/// An item's collection path starts with the name of its outermost root, as in "Ann/mail/x.pst!/Inbox/7". It
/// tells nothing of the folders above that root, so it can go into a delivery. Roots of one name are told
/// apart by a folder before it: their custodians, or else their numbers.
class CollectionPaths {
  public:
    explicit CollectionPaths(std::vector<Root> roots);
    CollectionPaths(const CollectionPaths&) = delete;
    CollectionPaths& operator=(const CollectionPaths&) = delete;

    /// What comes before Item::path, in UTF-8. It is empty or ends with a slash.
    std::string start_of(std::string_view source) const;
    std::string path_of(const Item& item) const { return start_of(item.source) + item.path; }
    /// The collection path without the item's name.
    std::string folder_of(const Item& item) const;

  private:
    std::vector<Root> roots_;
    RootFinder finder_{roots_};
};

/// Those that the index keeps. If it keeps none, the common folder of its sources stands in, for each bucket
/// and each folder at the top of the file system.
std::vector<Root> roots_of(const Index& index);

}  // namespace windrow::index
