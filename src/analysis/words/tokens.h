#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/simd.h"

// A run is a stretch of ASCII letters, ASCII digits and bytes beyond ASCII. Every word lies within one.
namespace windrow::analysis {

constexpr size_t run_block_size = 64;

/// A bit for each byte from `at` that is in a run. Bytes past the end are not.
[[gnu::always_inline]] inline uint64_t bytes_in_runs(std::string_view text, size_t at) {
    const auto is_in_run = [](ByteVector bytes) {
        const ByteVector lower = bytes | 0x20;
        return bytes | ((bytes > '0' - 1) & (bytes < '9' + 1)) | ((lower > 'a' - 1) & (lower < 'z' + 1));
    };
    if (text.size() - at >= run_block_size) return test_64_bytes(&text[at], is_in_run);
    std::array<char, run_block_size> padded{};
    std::copy(text.begin() + at, text.end(), padded.begin());
    return test_64_bytes(padded.data(), is_in_run);
}

/// Lists the runs of a text of under 4 GiB, some hundreds at a time.
class RunFinder {
  public:
    explicit RunFinder(std::string_view text) : text_(text) {}

    /// The begin and the end of each of the next runs, in turn. Empty after the last.
    std::span<const uint32_t> next();

  private:
    static constexpr size_t enough_edges = 1024;

    std::string_view text_;
    size_t block_ = 0;
    size_t edge_count_ = 0;
    std::array<uint32_t, enough_edges + 2 * run_block_size> edges_;
};

}  // namespace windrow::analysis
