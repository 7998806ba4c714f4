#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

#include "base/simd.h"

// A term's positions in one row, as a run holds them: for each, a varint of how many positions lie between it
// and the one before. Positions start at 1.
namespace windrow::index {

constexpr size_t encoded_gaps_bound(size_t positions) {
    return 5 * positions + sizeof(uint64_t);
}

/// Returns the end of what it wrote.
inline char* encode_gaps(std::span<const uint32_t> positions, char* out) {
    uint32_t last = 0;
    for (const uint32_t position : positions) {
        const uint32_t gap = position - std::exchange(last, position) - 1;
        if (gap >= 1U << 14) [[unlikely]] {
            out = write_varint_with_slack(out, gap);
            continue;
        }
        // No branch could foresee whether a gap takes one byte or two.
        const uint32_t is_long = gap >= 0x80 ? 1 : 0;
        store(out, static_cast<uint16_t>(gap + (gap & ~0x7FU) + (is_long << 7)));
        out += 1 + is_long;
    }
    return out;
}

/// What decode_gaps may read beyond its bytes.
constexpr size_t gaps_slack = 64;

/// Decodes the gaps of any number of rows. `out` has room for as many as there are bytes. Returns their end.
uint32_t* decode_gaps(std::string_view bytes, uint32_t* out);

}  // namespace windrow::index
