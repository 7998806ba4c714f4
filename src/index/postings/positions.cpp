#include "index/postings/positions.h"

#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "base/simd.h"

namespace windrow::index::glass {
namespace {

class BitWriter {
  public:
    explicit BitWriter(char* out) : out_(out) {}

    /// A number below `range`. Those in the middle of the range take one bit less.
    [[gnu::always_inline]] void code(uint64_t value, uint64_t range) {
        const unsigned width = std::bit_width(range - 1);
        const uint64_t whole = uint64_t{1} << width;
        const uint64_t spare = whole - range;
        const uint64_t low = (range - spare) / 2;
        // Without spare codes, low is half the range and both long forms give the value itself.
        const bool is_high = value >= low + spare;
        const bool is_short = value - low < spare;
        bits_ |= (value + (-uint64_t{is_high} & (whole / 2 - low - spare))) << used_;
        used_ += width - unsigned{is_short};

        std::memcpy(out_, &bits_, sizeof bits_);
        out_ += used_ / 8;
        bits_ >>= used_ & ~7U;
        used_ &= 7;
    }

    char* end() const { return out_ + unsigned{used_ > 0}; }

  private:
    char* out_;
    uint64_t bits_ = 0;
    unsigned used_ = 0;
};

/// A position is coded within the bounds that two others leave it.
struct Step {
    uint8_t low;
    uint8_t middle;
    uint8_t high;
};

/// The steps between two ends that are up to this far apart are listed, which spares a stack.
constexpr size_t widest_listed = 64;

constexpr size_t first_step(size_t width) {
    return (width - 1) * (width - 2) / 2;
}

constexpr Step* list_steps(Step* out, uint8_t low, uint8_t high) {
    if (high - low < 2) return out;
    const auto middle = static_cast<uint8_t>((low + high) / 2);
    *out = {low, middle, high};
    return list_steps(list_steps(out + 1, low, middle), middle, high);
}

constexpr auto steps = [] {
    std::array<Step, first_step(widest_listed + 1)> all{};
    for (uint8_t width = 2; width <= widest_listed; ++width) list_steps(&all[first_step(width)], 0, width);
    return all;
}();

WINDROW_FOR_EACH_CPU char* encode_several(std::span<const uint32_t> positions, char* out) {
    BitWriter bits(out);
    bits.code(positions.front(), positions.back());
    bits.code(positions.size() - 2, positions.back() - positions.front());
    const auto code = [&](const uint32_t* from, size_t low, size_t middle, size_t high) {
        bits.code(from[middle] - from[low] - (middle - low), from[high] - from[low] - (high - low) + 1);
    };

    // The middle first, then the left half, then the right.
    std::array<size_t, 32> highs;
    size_t pending = 0;
    for (size_t low = 0, high = positions.size() - 1;; low = std::exchange(high, highs[--pending])) {
        while (high - low > widest_listed) {
            const size_t middle = low + (high - low) / 2;
            code(positions.data(), low, middle, high);
            highs[pending++] = std::exchange(high, middle);
        }
        for (const Step& step : std::span(&steps[first_step(high - low)], high - low - 1))
            code(&positions[low], step.low, step.middle, step.high);
        if (pending == 0) return bits.end();
    }
}

}  // namespace

char* encode_positions(std::span<const uint32_t> positions, char* out) {
    out = write_varint_with_slack(out, positions.back());
    return positions.size() == 1 ? out : encode_several(positions, out);
}

}  // namespace windrow::index::glass
