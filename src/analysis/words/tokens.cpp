#include "analysis/words/tokens.h"

#include <bit>

namespace windrow::analysis {
namespace {

/// Writes the places of the set bits, and some more numbers after them. Returns their end.
[[gnu::always_inline]] inline uint32_t* list_bits(uint64_t bits, uint32_t base, uint32_t* out) {
    uint32_t* const end = out + std::popcount(bits);
    const auto list_eight = [&] {
#pragma GCC unroll 8
        for (int each = 0; each < 8; ++each, bits &= bits - 1) *out++ = base + std::countr_zero(bits);
    };
    // Prose seldom has more, so the loop after these is foreseen.
    list_eight();
    list_eight();
    list_eight();
    while (out < end) list_eight();
    return end;
}

WINDROW_FOR_EACH_CPU size_t list_edges(std::string_view text, size_t& block, uint32_t* edges, size_t count,
                                       size_t enough) {
    uint32_t* out = edges + count;
    size_t at = block;
    for (uint64_t is_open = count % 2; at <= text.size() && out < edges + enough; at += run_block_size) {
        const uint64_t in_run = bytes_in_runs(text, at);
        out = list_bits(in_run ^ (in_run << 1 | is_open), static_cast<uint32_t>(at), out);
        is_open = in_run >> 63;
    }
    block = at;
    return out - edges;
}

}  // namespace

std::span<const uint32_t> RunFinder::next() {
    const size_t open_runs = edge_count_ % 2;
    if (open_runs > 0) edges_[0] = edges_[edge_count_ - 1];
    edge_count_ = list_edges(text_, block_, edges_.data(), open_runs, enough_edges);
    return {edges_.data(), edge_count_ / 2 * 2};
}

}  // namespace windrow::analysis
