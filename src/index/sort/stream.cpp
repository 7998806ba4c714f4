#include "index/sort/stream.h"

#include <algorithm>

namespace windrow::index {

std::vector<KeyRange> share_keys(const std::vector<const SparseIndex*>& streams, size_t count) {
    std::vector<std::pair<std::string_view, uint64_t>> stretches;
    uint64_t total = 0;
    for (const SparseIndex* stream : streams) {
        for (const Sample& sample : stream->samples) {
            stretches.emplace_back(sample.key, sample.cost);
            total += sample.cost;
        }
    }
    std::sort(stretches.begin(), stretches.end());

    std::vector<KeyRange> ranges(count);
    auto next = stretches.begin();
    uint64_t shared = 0;
    for (size_t range = 1; range < count; ++range) {
        // An equal share of what is left, so that one heavy key does not starve the ranges after it.
        const uint64_t goal = shared + (total - shared) / (count - range + 1);
        while (next != stretches.end() && shared + next->second / 2 < goal) {
            const std::string_view key = next->first;
            for (; next != stretches.end() && next->first == key; ++next) shared += next->second;
        }
        ranges[range - 1].end = ranges[range].first = next == stretches.end() ? KeyRange::top : next->first;
    }
    return ranges;
}

}  // namespace windrow::index
