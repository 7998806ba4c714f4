#pragma once

#include <map>
#include <string>

#include "extract/identify/reader_versions.h"
#include "index/read/journal.h"

namespace windrow::extract {

/// Tells which sources of an index this build would read differently. It caches, so it belongs to one thread.
class OutdatedSources {
  public:
    explicit OutdatedSources(const index::Index& index) : index_(index) {}

    /// Whether a reader that has changed since touched any of the version's items, at any depth.
    bool has_outdated_reader(const index::VersionState& version) const;

  private:
    const ReaderChanges& changes_since(std::string_view readers) const;

    const index::Index& index_;
    mutable std::map<std::string_view, ReaderChanges> changes_;
};

}  // namespace windrow::extract
