#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "base/bytes.h"

namespace windrow::index {

/// A key of up to fifteen bytes as two numbers: its bytes, zeros, and its size in the last byte.
/// Values with the top bit set are free to stand for longer keys.
struct ShortKey {
    static constexpr size_t longest = 15;
    static constexpr uint64_t stands_in_bit = uint64_t{1} << 63;

    /// Sixteen bytes, cut to `size`.
    static ShortKey cut(uint64_t low, uint64_t high, size_t size) {
        static constexpr auto masks = [] {
            std::array<ShortKey, longest + 1> all{};
            for (size_t each = 0; each <= longest; ++each) {
                const __uint128_t mask = (__uint128_t{1} << 8 * each) - 1;
                all[each] = {static_cast<uint64_t>(mask), static_cast<uint64_t>(mask >> 64)};
            }
            return all;
        }();
        return {low & masks[size].low, (high & masks[size].high) | uint64_t{size} << 56};
    }

    /// Requires that sixteen bytes can be read.
    static ShortKey of(std::string_view key) {
        return cut(load<uint64_t>(key.data()), load<uint64_t>(key.data() + 8), key.size());
    }

    bool stands_in() const { return (high & stands_in_bit) != 0; }
    std::string_view bytes() const { return {reinterpret_cast<const char*>(this), high >> 56}; }
    bool operator==(const ShortKey& other) const { return ((low ^ other.low) | (high ^ other.high)) == 0; }

    uint32_t hash(const ShortKey& with = seed) const {
        const __uint128_t product = __uint128_t{low ^ with.low} * (high ^ with.high);
        return static_cast<uint64_t>(product >> 64 ^ product) * 0xD6E8FEB86659FD93 >> 32;
    }

    /// Random, so that no document can be made to collide. Nothing stored depends on it.
    static const ShortKey seed;

    uint64_t low;
    uint64_t high;
};

}  // namespace windrow::index
