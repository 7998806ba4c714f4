#pragma once

#include <cstdint>

#include "base/simd.h"

namespace windrow::analysis {

/// The 64 bytes around an '@', classed sixteen at a time. Each mask has a bit for each byte, lowest first.
struct AddressWindow {
    /// The sign's place.
    static constexpr size_t reach = 32;

    /// Writes the bytes to `folded`, with small letters for capitals.
    AddressWindow(const char* sign, char* folded) {
#pragma GCC unroll 4
        for (size_t at = 0; at < 2 * reach; at += sizeof(ByteVector)) {
            const auto bytes = load<ByteVector>(sign - reach + at);
            const ByteVector is_small = (bytes >= 'a') & (bytes <= 'z');
            const ByteVector is_capital = (bytes >= 'A') & (bytes <= 'Z');
            const ByteVector is_alphanumeric = is_small | is_capital | ((bytes >= '0') & (bytes <= '9'));
            const ByteVector is_local_only = (bytes == '_') | (bytes == '+');
            small_letters |= top_bits(is_small) << at;
            alphanumeric |= top_bits(is_alphanumeric) << at;
            local_only |= top_bits(is_local_only) << at;
            plain |= top_bits(is_alphanumeric | is_local_only | (bytes == '.') | (bytes == '-')) << at;
            if (at < reach) plus_signs |= top_bits(bytes == '+') << at;
            store(folded + at, bytes | (is_capital & 0x20));
        }
    }

    uint64_t small_letters = 0;
    uint64_t alphanumeric = 0;
    /// '_' and '+'.
    uint64_t local_only = 0;
    /// All those, '.' and '-'.
    uint64_t plain = 0;
    /// Before the sign only.
    uint64_t plus_signs = 0;
};

}  // namespace windrow::analysis
