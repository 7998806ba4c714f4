#include "index/write/remover.h"

#include <fmt/core.h>

#include "base/checksum.h"

namespace windrow::index {

Remover::Remover(const Index& index, Manifest& manifest) : index_(index), manifest_(manifest) {
    for (const Segment& segment : index.segments()) sets_.push_back(segment.removed());
}

void Remover::remove(RowRef first, uint32_t count) {
    for (RowRef at = first; at.row < first.row + count; ++at.row) {
        if (sets_[at.segment].contains(at.row)) continue;
        sets_[at.segment].insert(at.row);
        manifest_.segments[at.segment].removed_rows += 1;
        manifest_.segments[at.segment].removed_words += index_.words(at);
    }
}

void Remover::restore(RowRef row) {
    if (!sets_[row.segment].contains(row.row)) return;
    sets_[row.segment].erase(row.row);
    manifest_.segments[row.segment].removed_rows -= 1;
    manifest_.segments[row.segment].removed_words -= index_.words(row);
}

void Remover::write_sets() {
    for (size_t number = 0; number < sets_.size(); ++number) {
        if (sets_[number] != index_.segments()[number].removed())
            write_removed_rows(index_.folder(), manifest_.generation, manifest_.segments[number],
                               sets_[number]);
    }
}

void write_removed_rows(const std::string& index, uint64_t generation, SegmentRecord& segment,
                        const RowSet& rows) {
    const std::string bytes = rows.encode();
    const uint64_t checksum = checksum_pages(bytes, 0);
    // A job may write a segment's set twice, and other nodes may have the first in their caches.
    const std::string name = fmt::format("{:04}-of-{}-{:x}.bitmap", generation, segment.name, checksum);
    segment.removed = {join_path(layout::removed, name), bytes.size(), checksum};
    replace_file(join_path(index, segment.removed.path), bytes);
}

}  // namespace windrow::index
