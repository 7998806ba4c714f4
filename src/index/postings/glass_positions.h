#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

// Xapian's interpolative coding of a position list.
namespace windrow::index::glass {

constexpr size_t encoded_positions_bound(size_t count) {
    return 4 * count + 32;
}

/// Writes a position list as glass stores it, and returns its end. The positions rise and start at 1 or
/// above, there is at least one, and `out` has room for encoded_positions_bound.
char* encode_positions(std::span<const uint32_t> positions, char* out);

/// Returns false unless the bytes can be a list of `count` positions.
bool decode_positions(std::string_view bytes, uint32_t count, std::vector<uint32_t>& positions);

}  // namespace windrow::index::glass
