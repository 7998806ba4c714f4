#include "formats/disks/gaps.h"

#include <algorithm>

namespace windrow::formats {

void Gaps::add(uint64_t begin, uint64_t end) {
    if (begin >= end) return;
    for (auto after = ends_.upper_bound(end); after != ends_.begin() && std::prev(after)->second >= begin;) {
        const auto touched = ends_.extract(std::prev(after));
        begin = std::min(begin, touched.key());
        end = std::max(end, touched.mapped());
    }
    ends_.emplace(begin, end);
}

bool Gaps::overlap(uint64_t begin, uint64_t end) const {
    const auto after = ends_.lower_bound(end);
    return begin < end && after != ends_.begin() && std::prev(after)->second > begin;
}

}  // namespace windrow::formats
