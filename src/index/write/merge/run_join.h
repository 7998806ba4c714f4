#pragma once

#include <functional>
#include <string>
#include <vector>

#include "index/format/manifest.h"

// Every rank commits a run every few minutes. Joining the catalogs and the text of a segment's runs makes the
// number of an index's files follow its size, and not the ranks and hours that it took.
namespace windrow::index {

/// A few runs are not worth copying.
inline bool should_join(const std::vector<RunRecord>& runs) {
    return runs.size() > 4;
}

// Each of these two writes one file for a segment's runs after its first, named after the segment. `pause` is
// called often, and may stop the work by throwing.
StoredFile join_catalogs(const std::string& index, const SegmentRecord& segment,
                         const std::function<void()>& pause);
StoredFile join_text(const std::string& index, const Schema& schema, const SegmentRecord& segment,
                     const std::function<void()>& pause);

/// Replaces those runs with one that has these files.
void use_joined_files(SegmentRecord& segment, StoredFile catalog, StoredFile text);
/// Deletes the files that were joined, of a segment that had these runs.
void remove_run_files(const std::string& index, const std::vector<RunRecord>& runs);

}  // namespace windrow::index
