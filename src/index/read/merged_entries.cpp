#include "index/read/merged_entries.h"

#include <algorithm>
#include <cassert>
#include <functional>

namespace windrow::index {

MergedEntries::MergedEntries(const Index& index, const KeyRange& range) {
    cursors_.reserve(index.segment_count());
    for (uint32_t segment = 0; segment < index.segment_count(); ++segment) {
        if (cursors_.emplace_back(index.entries(segment, range)).next()) heap_.push_back(segment);
    }
    std::ranges::make_heap(heap_, std::bind_front(&MergedEntries::comes_later, this));
}

bool MergedEntries::comes_later(uint32_t a, uint32_t b) const {
    const int order = cursors_[a].key().compare(cursors_[b].key());
    return order != 0 ? order > 0 : a > b;
}

void MergedEntries::next_in_group(std::string_view group) {
    assert(!done() && key().starts_with(group));
    if (!cursors_[heap_.front()].next()) {
        heap_.front() = heap_.back();
        heap_.pop_back();
    } else if (!group.empty() && key().starts_with(group)) {
        return;
    }
    // Sifts the first segment down. The standard library could only pop it and push it again.
    for (size_t at = 0, child = 1; child < heap_.size(); at = child, child = 2 * at + 1) {
        if (child + 1 < heap_.size() && comes_later(heap_[child], heap_[child + 1])) ++child;
        if (!comes_later(heap_[at], heap_[child])) break;
        std::swap(heap_[at], heap_[child]);
    }
}

}  // namespace windrow::index
