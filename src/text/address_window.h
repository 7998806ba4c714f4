#pragma once

#include <array>
#include <cstdint>
#include <cstring>

#include "base/bytes.h"

namespace windrow {

/// The 64 bytes around an '@', classed sixteen at a time. Each mask has a bit for each byte, lowest first.
struct AddressWindow {
    /// The sign's place.
    static constexpr size_t reach = 32;

    explicit AddressWindow(const char* sign) {
#pragma GCC unroll 4
        for (size_t at = 0; at < folded.size(); at += sizeof(Bytes)) {
            const auto bytes = load<Bytes>(sign - reach + at);
            const Bytes is_small = (bytes >= 'a') & (bytes <= 'z');
            const Bytes is_capital = (bytes >= 'A') & (bytes <= 'Z');
            const Bytes is_alphanumeric = is_small | is_capital | ((bytes >= '0') & (bytes <= '9'));
            const Bytes is_local_only = (bytes == '_') | (bytes == '+');
            small_letters |= bits_of(is_small) << at;
            alphanumeric |= bits_of(is_alphanumeric) << at;
            local_only |= bits_of(is_local_only) << at;
            plain |= bits_of(is_alphanumeric | is_local_only | (bytes == '.') | (bytes == '-')) << at;
            const Bytes lower = bytes | (is_capital & 0x20);
            std::memcpy(&folded[at], &lower, sizeof lower);
        }
    }

    uint64_t small_letters = 0;
    uint64_t alphanumeric = 0;
    /// '_' and '+'.
    uint64_t local_only = 0;
    /// All those, '.' and '-'.
    uint64_t plain = 0;
    std::array<char, 2 * reach> folded;

  private:
    using Bytes [[gnu::vector_size(16)]] = signed char;

    static uint64_t bits_of(Bytes truths) {
        // The product gathers each byte's top bit in its own top byte.
        const auto gather = [](uint64_t eight) {
            return (eight & 0x8080808080808080) * 0x0002040810204081 >> 56;
        };
        const auto halves = std::bit_cast<std::array<uint64_t, 2>>(truths);
        return gather(halves[0]) | gather(halves[1]) << 8;
    }
};

}  // namespace windrow
