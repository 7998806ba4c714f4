#pragma once

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <cstdint>
#include <functional>
#include <string_view>

#include "base/bytes.h"

namespace windrow::index {

/// Twelve bytes of a key and then its number, which compare as one number.
using SortKey = __uint128_t;

constexpr size_t sort_key_bytes = 12;

/// Sixteen bytes from `depth`, with zeros past the end. Requires that they can be read.
inline __uint128_t digits_at(std::string_view key, size_t depth) {
    if (key.size() <= depth) return 0;
    const char* bytes = key.data() + depth;
    const __uint128_t digits = __uint128_t{__builtin_bswap64(load<uint64_t>(bytes))} << 64 |
                               __builtin_bswap64(load<uint64_t>(bytes + 8));
    return digits & ~__uint128_t{0} << (128 - 8 * std::min<size_t>(key.size() - depth, 16));
}

inline SortKey make_sort_key(std::string_view key, size_t depth, uint32_t number) {
    return digits_at(key, depth) >> 32 << 32 | number;
}

inline uint32_t number_of(SortKey key) {
    return static_cast<uint32_t>(key);
}

/// Sorts keys that share their first `depth` bytes and were made for that depth. Equal keys go by number.
/// `keys.key(number)` gives a key, and `keys.prefetch(number)` says that it will soon be asked to.
template <class Keys>
void sort_keys(const Keys& keys, SortKey* first, SortKey* last, size_t depth = 0) {
    constexpr size_t deepest = 16 * sort_key_bytes;
    constexpr ptrdiff_t lookahead = 24;
    const auto tie = [](const SortKey* key) { return (key[0] ^ key[-1]) >> 32 == 0; };
    boost::sort::pdqsort_branchless(first, last, std::less<>());
    depth += sort_key_bytes;
    for (SortKey *end = first, *fetched = first; first != last; first = end) {
        for (++end; end != last && tie(end);) ++end;
        if (end - first == 1) continue;
        for (fetched = std::max(fetched, end); fetched != last && fetched - end < lookahead; ++fetched)
            keys.prefetch(number_of(*fetched));

        bool any_goes_on = false;
        for (SortKey* each = first; each != end; ++each) {
            if (end - each > lookahead) keys.prefetch(number_of(each[lookahead]));
            const std::string_view key = keys.key(number_of(*each));
            any_goes_on |= key.size() > depth;
            *each = make_sort_key(key, depth, number_of(*each));
        }
        if (any_goes_on && depth < deepest) {
            sort_keys(keys, first, end, depth);
            continue;
        }
        boost::sort::pdqsort(first, end, [&](SortKey a, SortKey b) {
            const int order = keys.key(number_of(a)).compare(keys.key(number_of(b)));
            return order != 0 ? order < 0 : number_of(a) < number_of(b);
        });
    }
}

}  // namespace windrow::index
