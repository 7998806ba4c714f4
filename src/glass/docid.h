#pragma once

#include <cstdint>

namespace windrow::glass {

/// A docid whose bytes sort as its number does. It takes at most five.
inline char* write_sortable(char* out, uint32_t docid) {
    const unsigned extra = docid < (1U << 15) ? 0 : docid < (1U << 22) ? 1 : docid < (1U << 29) ? 2 : 3;
    const uint64_t marked = docid | uint64_t{static_cast<uint8_t>(0xFF00 >> extra)} << (8 * (extra + 1));
    for (unsigned byte = extra + 2; byte-- > 0;) *out++ = static_cast<char>(marked >> (8 * byte));
    return out;
}

}  // namespace windrow::glass
