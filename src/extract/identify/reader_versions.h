#pragma once

#include <set>
#include <string>
#include <string_view>

#include "model/item.h"
#include "model/schema.h"

// A reader is a part of Windrow that decides which items and text a file yields. Each has a version in
// config/types, and the journal stores the versions beside the rows that they produced.
namespace windrow::extract {

/// The versions of this build's readers, as in "apple=1 archives=2". A format module that is not installed
/// has version 0. Two more are hashes: `types` of the known file types, and `build` of the versions of
/// Windrow and its libraries.
const std::string& reader_versions();

/// The readers that differ between two values of reader_versions().
class ReaderChanges {
  public:
    ReaderChanges(std::string_view stored, std::string_view current);

    /// Whether no item can be affected.
    bool empty() const { return changed_.empty(); }
    /// Whether the current readers might make something else of an item that the stored ones have read.
    bool affect(const Item& item, const Schema& schema, bool has_thumbnails) const;

  private:
    bool has(std::string_view reader) const { return changed_.contains(reader); }

    std::set<std::string, std::less<>> changed_;
};

}  // namespace windrow::extract
