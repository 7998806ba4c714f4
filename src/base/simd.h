#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "base/bytes.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

// Builds a function twice, and the loader picks for the node's CPU. Newer ones shift and count bits faster.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)  // TSan starts too late.
#define WINDROW_FOR_EACH_CPU [[gnu::target_clones("default", "arch=x86-64-v3")]]
#else
#define WINDROW_FOR_EACH_CPU
#endif

// Work on bytes without a branch for each. Every 64-bit CPU has vectors of sixteen.
namespace windrow::inline base {

using ByteVector [[gnu::vector_size(16)]] = signed char;

/// The top bit of each byte, lowest first.
inline uint64_t plain_top_bits(ByteVector bytes) {
    // The product gathers them in its own top byte.
    const auto gather = [](uint64_t eight) {
        return (eight & 0x8080808080808080) * 0x0002040810204081 >> 56;
    };
    const auto halves = std::bit_cast<std::array<uint64_t, 2>>(bytes);
    return gather(halves[0]) | gather(halves[1]) << 8;
}

inline uint64_t top_bits(ByteVector bytes) {
#ifdef __SSE2__
    return static_cast<uint32_t>(_mm_movemask_epi8(std::bit_cast<__m128i>(bytes)));
#else
    return plain_top_bits(bytes);
#endif
}

/// A bit for each of 64 bytes, set where `test` sets the top bit of its vector's byte.
template <class Test>
[[gnu::always_inline]] inline uint64_t test_64_bytes(const char* bytes, Test test) {
    const auto bits_at = [&](size_t at) { return top_bits(test(load<ByteVector>(bytes + at))) << at; };
    return bits_at(0) | bits_at(16) | bits_at(32) | bits_at(48);
}

/// Whether `test` holds for any byte. It takes a byte or a vector of them.
template <class Test>
bool has_byte(std::string_view text, Test test) {
    if (text.size() < sizeof(ByteVector))
        return std::ranges::any_of(text, [&](char byte) { return test(static_cast<signed char>(byte)); });
    ByteVector found = test(load<ByteVector>(text.end() - sizeof found));
    for (; text.size() > sizeof found; text.remove_prefix(sizeof found))
        found |= test(load<ByteVector>(text.data()));
    return top_bits(found) != 0;
}

inline bool is_all_ascii(std::string_view text) {
    return !has_byte(text, [](auto bytes) { return bytes < 0; });
}

template <class T>
void store(char* out, const T& value) {
    std::memcpy(out, &value, sizeof value);
}

[[gnu::always_inline]] inline void fetch_soon(const void* address) {
    __builtin_prefetch(address);
    // GCC drops a loop or a function that does nothing else.
    asm volatile("");
}

/// std::ranges::copy goes a byte at a time in GCC 12.
inline char* copy_bytes(std::string_view bytes, char* out) {
    return std::copy(bytes.begin(), bytes.end(), out);
}

/// For bytes whose number is small and much the same from call to call, which spares a library's.
inline char* copy_few(std::string_view bytes, char* out) {
    if (bytes.size() < 4 || bytes.size() > 8) return copy_bytes(bytes, out);
    store(out, load<uint32_t>(bytes.data()));
    store(out + bytes.size() - 4, load<uint32_t>(bytes.end() - 4));
    return out + bytes.size();
}

/// What copy_with_slack may read and write beyond the bytes.
constexpr size_t copy_slack = 32;

/// For bytes that are mostly few. Returns the end of the copy.
inline char* copy_with_slack(std::string_view bytes, char* out) {
    std::memcpy(out, bytes.data(), copy_slack);
    if (bytes.size() > copy_slack) [[unlikely]] {
        std::memcpy(out, bytes.data(), bytes.size());
    }
    return out + bytes.size();
}

/// As write_varint, for numbers whose size cannot be foreseen. It writes eight bytes.
inline char* write_varint_with_slack(char* out, uint32_t number) {
    const uint64_t value = number;
    const uint64_t spread = (value & 0x7F) | (value << 1 & 0x7F00) | (value << 2 & 0x7F0000) |
                            (value << 3 & 0x7F000000) | (value << 4 & 0x7F00000000);
    const unsigned last_byte = (63 - std::countl_zero(spread | 1)) / 8;
    store(out, spread | uint64_t{0x80808080} >> (32 - 8 * last_byte));
    return out + last_byte + 1;
}

/// As string_view's find, and several times as fast for a short needle whose first byte is common.
size_t find_bytes(std::string_view text, std::string_view needle, size_t from = 0);
size_t count_byte(std::string_view text, char byte);

}  // namespace windrow::inline base
