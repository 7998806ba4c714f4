#pragma once

#include <optional>
#include <string>

#include "base/file.h"
#include "index/tags/tag_log.h"

namespace windrow::index {

/// Appends one change to the tag log. It needs no claim and no lock: a change counts once the head is
/// renamed, and the file server refuses that to all but one of the writers who have seen the same head.
class TagWriter {
  public:
    /// Makes the folder of tags if the index has none. Throws UsageError for an index in object storage.
    explicit TagWriter(const Folder& index);
    TagWriter(const TagWriter&) = delete;
    TagWriter& operator=(const TagWriter&) = delete;
    ~TagWriter();

    /// A large change is written only once, so that many small ones cannot keep overtaking it. So each
    /// attempt must then be with the same change.
    static bool is_large(const TagChange& change);

    /// Returns true once the change is on disk. Returns false if another writer was first; `log` then holds
    /// that writer's change.
    bool append(TagLog& log, TagChange& change);

    /// Whether the members of the index's group may change tags too.
    void let_group_write(bool may_write);

  private:
    void wait_for_turn();
    void write(const std::string& name, const TagFile& content) const;
    bool move_head(TagLog& log, const std::string& name, const TagChange& change);

    Folder index_;
    File folder_;
    bool has_had_turn_ = false;
    /// The file of a large change, until a head may name it.
    std::optional<std::string> large_file_;
};

/// Gives the folder of tags and its files, or the mark beside it, the readers of an index folder with that
/// mode. A group that may tag goes on doing so while it may read. Files of other accounts keep their modes.
void set_tag_permissions(const std::string& path, uint32_t mode);

}  // namespace windrow::index
