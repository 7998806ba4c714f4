#include "base/simd.h"

#include <algorithm>

namespace windrow::inline base {

size_t find_bytes(std::string_view text, std::string_view needle, size_t from) {
    if (needle.size() < 2) return text.find(needle, from);
    const auto first = static_cast<signed char>(needle.front());
    const auto last = static_cast<signed char>(needle.back());
    const size_t to_last = needle.size() - 1;
    for (; from < text.size() && text.size() - from >= to_last + 64; from += 64) {
        const char* block = text.data() + from;
        uint64_t starts = test_64_bytes(block, [&](ByteVector bytes) { return bytes == first; }) &
                          test_64_bytes(block + to_last, [&](ByteVector bytes) { return bytes == last; });
        for (; starts != 0; starts &= starts - 1) {
            const size_t at = std::countr_zero(starts);
            if (std::string_view(block + at, needle.size()) == needle) return from + at;
        }
    }
    return text.find(needle, from);
}

WINDROW_FOR_EACH_CPU size_t count_byte(std::string_view text, char byte) {
    const auto is_it = [byte](ByteVector bytes) { return bytes == static_cast<signed char>(byte); };
    if (text.size() < 64) return std::ranges::count(text, byte);
    size_t count = 0;
    size_t at = 0;
    for (; text.size() - at > 64; at += 64) count += std::popcount(test_64_bytes(&text[at], is_it));
    return count + std::popcount(test_64_bytes(text.end() - 64, is_it) >> (64 - (text.size() - at)));
}

}  // namespace windrow::inline base
