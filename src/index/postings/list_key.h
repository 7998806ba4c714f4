#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "base/simd.h"

namespace windrow::index::glass {

/// A docid whose bytes sort as its number does. Requires room for eight bytes, and returns its end.
inline char* write_sortable(char* out, uint32_t docid) {
    const unsigned size =
        2U + unsigned{docid >= 1U << 15} + unsigned{docid >= 1U << 22} + unsigned{docid >= 1U << 29};
    const uint64_t mark = uint64_t{static_cast<uint8_t>(0xFF00 >> (size - 2))} << 56;
    store(out, __builtin_bswap64(mark | uint64_t{docid} << (64 - 8 * size)));
    return out + size;
}

/// The inverse of write_sortable. 0 if there are too few bytes.
inline uint32_t read_sortable(std::string_view bytes) {
    if (bytes.size() < 2) return 0;
    uint64_t docid = static_cast<unsigned char>(bytes[0]) & 0xFFU >> std::min<size_t>(bytes.size() - 1, 8);
    for (const unsigned char byte : bytes.substr(1)) docid = docid << 8 | byte;
    return static_cast<uint32_t>(docid);
}

/// The key of a list's first chunk. Its other chunks, and a term's positions, add a docid to it.
class ListKey {
  public:
    ListKey() = default;
    explicit ListKey(std::string_view name, bool is_term = true) { assign(name, is_term); }

    void assign(std::string_view name, bool is_term) {
        // No term is so long, so what is cut finds nothing.
        name_size_ = std::min<size_t>(name.size(), 250);
        docid_offset_ = name_size_ + size_t{is_term};
        *std::copy_n(name.begin(), name_size_, bytes_.begin()) = '\0';
    }

    std::string_view name() const { return {bytes_.data(), name_size_}; }
    std::string_view with(uint32_t docid) {
        return {bytes_.data(), write_sortable(&bytes_[docid_offset_], docid)};
    }

  private:
    std::array<char, 264> bytes_;
    size_t name_size_ = 0;
    size_t docid_offset_ = 0;
};

/// The key of a chunk of values is this, its slot and its first docid.
constexpr std::string_view value_key_start("\0\xD8", 2);

}  // namespace windrow::index::glass
