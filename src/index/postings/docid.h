#pragma once

#include <cstdint>

#include "base/simd.h"

namespace windrow::index::glass {

constexpr unsigned sortable_size(uint32_t docid) {
    return 2U + unsigned{docid >= 1U << 15} + unsigned{docid >= 1U << 22} + unsigned{docid >= 1U << 29};
}

/// A docid whose bytes sort as its number does. Requires room for eight bytes, and returns its end.
inline char* write_sortable(char* out, uint32_t docid) {
    const unsigned size = sortable_size(docid);
    const uint64_t mark = uint64_t{static_cast<uint8_t>(0xFF00 >> (size - 2))} << 56;
    store(out, __builtin_bswap64(mark | uint64_t{docid} << (64 - 8 * size)));
    return out + size;
}

}  // namespace windrow::index::glass
