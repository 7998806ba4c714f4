#pragma once

#include <optional>
#include <string>

#include "extract/fetch/staged_export.h"
#include "extract/source/opener.h"
#include "extract/source/staged_volumes.h"
#include "index/read/natives.h"

namespace windrow::extract {

/// Opens an index's top-level files again: from its natives, or else where they were found.
class Originals {
  public:
    /// Without an index, only the latter.
    Originals(const index::Index* index, const std::string& scratch);

    /// Announces a later call of open, so that a small object can be on its way.
    void expect(const Item& file) {
        opener_.expect(stored_copy(file).value_or(ByteRange{file.source, file.size}));
    }
    bool is_stored(const Item& file) const { return stored_copy(file).has_value(); }
    /// Valid until the next call. Throws Trouble (unreadable).
    Content open(const Item& file);

    /// The path or URL that the last came from.
    const std::string& place() const { return place_; }
    /// What to give a parser as Input::source for the last, so that it finds the rest of a split set or
    /// of a chat export.
    std::string stage_volumes(const Item& file);

  private:
    std::optional<ByteRange> stored_copy(const Item& file) const;
    std::map<std::string, ByteRange> find_stored(std::string_view prefix) const;

    const index::Index* index_;
    std::optional<index::Natives> natives_;
    std::string scratch_;
    Opener opener_;
    std::string place_;
    std::optional<StagedVolumes> volumes_;
    /// It is kept for the other files of its export.
    std::optional<StagedExport> export_;
};

}  // namespace windrow::extract
