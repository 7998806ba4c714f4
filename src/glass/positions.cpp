#include "glass/positions.h"

#include <array>
#include <bit>
#include <cstring>

#include "base/bytes.h"

namespace windrow::glass {
namespace {

class BitWriter {
  public:
    explicit BitWriter(char* out) : out_(out) {}

    /// A number below `range`. Those in the middle of the range take one bit less.
    void code(uint64_t value, uint64_t range) {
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

}  // namespace

char* encode_positions(std::span<const uint32_t> positions, char* out) {
    out = write_varint(out, positions.back());
    if (positions.size() == 1) return out;

    BitWriter bits(out);
    bits.code(positions.front(), positions.back());
    bits.code(positions.size() - 2, positions.back() - positions.front());

    // Each middle position is coded within the bounds that its two ends leave: left half first, then right.
    struct Ends {
        size_t low;
        size_t high;
    };
    std::array<Ends, 34> halves;
    halves[0] = {0, positions.size() - 1};
    for (size_t pending = positions.size() > 2 ? 1 : 0; pending > 0;) {
        const auto [low, high] = halves[--pending];
        const size_t middle = low + (high - low) / 2;
        bits.code(positions[middle] - positions[low] - (middle - low),
                  positions[high] - positions[low] - (high - low) + 1);
        halves[pending] = {middle, high};
        pending += size_t{high - middle > 1};
        halves[pending] = {low, middle};
        pending += size_t{middle - low > 1};
    }
    return bits.end();
}

}  // namespace windrow::glass
