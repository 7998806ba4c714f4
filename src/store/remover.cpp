#include "store/remover.h"

#include <fmt/core.h>

#include "base/checksum.h"

namespace windrow {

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

void Remover::write_sets() {
    for (size_t number = 0; number < sets_.size(); ++number) {
        SegmentRecord& segment = manifest_.segments[number];
        if (segment.removed_rows == index_.segments()[number].record().removed_rows) continue;
        const std::string bytes = sets_[number].encode();
        const std::string name = fmt::format("{:04}-of-{}.bitmap", manifest_.generation, segment.name);
        segment.removed = {join_path(layout::removed, name), bytes.size(), checksum_pages(bytes, 0)};
        replace_file(join_path(index_.folder(), segment.removed.path), bytes);
    }
}

}  // namespace windrow
