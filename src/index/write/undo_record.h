#pragma once

#include <optional>
#include <string>
#include <vector>

#include "index/format/manifest.h"

namespace windrow::index {

/// What a job that has not committed leaves for whoever rolls it back, or takes over its work.
struct UndoRecord {
    struct StoredRoot : Root {
        void tagged_fields(auto&& field) {
            field(1, path);
            field(2, name);
            field(3, custodian);
            field(4, timezone);
            field(5, is_inferred);
        }
    };

    /// A copy of the index has this record too, and must leave the original's scratch alone.
    std::string index;
    std::string scratch_root;
    /// The unfinished paths as of the last commit, which may hold a part of each.
    std::vector<std::string> unfinished_at_commit;
    /// The unfinished paths of other jobs.
    std::vector<std::string> others_unfinished;
    /// All that the job would commit.
    std::vector<StoredRoot> roots = {};

    void tagged_fields(auto&& field) {
        field(1, index);
        field(2, scratch_root);
        field(3, unfinished_at_commit);
        field(4, others_unfinished);
        field(5, roots);
    }

    /// Whether the scratch folder is that of the index in `folder`, perhaps from before the index was moved.
    bool has_scratch_of(const std::string& folder) const;
};

/// Nothing if the index has none, or a damaged one.
std::optional<UndoRecord> read_undo_record(const std::string& index);
void write_undo_record(const std::string& index, const UndoRecord& record);

}  // namespace windrow::index
