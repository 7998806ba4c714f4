#pragma once

#include <array>
#include <cstdint>
#include <string_view>

// MD5 is one long chain of integer steps, and SHA-1 and SHA-256 have instructions of their own. Woven into
// one loop, all three take the time of MD5 alone, which is half of what a library needs for them in turn.
namespace windrow::extract {

constexpr size_t digest_block_size = 64;

/// The chaining values, in their standards' order.
struct DigestWords {
    std::array<uint32_t, 4> md5;
    std::array<uint32_t, 5> sha1;
    std::array<uint32_t, 8> sha256;
};

/// Whether this CPU has the instructions.
bool can_digest_together();
/// Requires that it has, and whole blocks.
void digest_together(DigestWords& words, std::string_view blocks);

}  // namespace windrow::extract
