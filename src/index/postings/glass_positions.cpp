#include "index/postings/glass_positions.h"

#include <algorithm>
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

class BitReader {
  public:
    explicit BitReader(std::string_view bytes) : bytes_(bytes) {}

    /// The inverse of BitWriter::code. The result is below `range`, whatever the bytes. Requires a range.
    uint32_t decode(uint64_t range) {
        const std::string_view rest = bytes_.substr(std::min(bit_ / 8, bytes_.size()));
        uint64_t bits = 0;
        if (rest.size() >= sizeof bits) {
            bits = load<uint64_t>(rest.data());
        } else {
            rest.copy(reinterpret_cast<char*>(&bits), rest.size());
        }
        bits >>= bit_ % 8;

        const unsigned width = std::bit_width(range - 1);
        const uint64_t whole = uint64_t{1} << width;
        const uint64_t spare = whole - range;
        const uint64_t low = (range - spare) / 2;
        const uint64_t value = bits & (whole - 1) >> 1;
        const bool is_short = value >= low && spare > 0;
        const bool is_high = !is_short && (bits & whole >> 1) != 0;
        bit_ += width - unsigned{is_short};
        return static_cast<uint32_t>(value + (-uint64_t{is_high} & (low + spare)));
    }

    /// Fills in the positions between two that are known.
    void decode_between(uint32_t* low, uint32_t* high) {
        while (high - low > 1) {
            const auto width = static_cast<uint32_t>(high - low);
            uint32_t* const middle = low + width / 2;
            *middle = *low + width / 2 + decode(*high - *low - width + 1);
            decode_between(low, middle);
            low = middle;
        }
    }

  private:
    std::string_view bytes_;
    size_t bit_ = 0;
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

bool decode_positions(std::string_view bytes, uint32_t count, std::vector<uint32_t>& positions) {
    constexpr size_t longest_varint = 5;
    const auto is_last_byte = [](char byte) { return static_cast<uint8_t>(byte) < 0x80; };
    if (count == 0 || std::ranges::none_of(bytes.substr(0, longest_varint), is_last_byte)) return false;
    ByteReader in(bytes);
    const auto last = static_cast<uint32_t>(in.varint());
    if (in.done()) return positions.assign(1, last), count == 1;
    if (last == 0) return false;
    BitReader bits(in.rest());
    const uint32_t first = bits.decode(last);
    if (bits.decode(last - first) + 2 != count) return false;
    positions.resize(count);
    positions.front() = first;
    positions.back() = last;
    bits.decode_between(&positions.front(), &positions.back());
    return true;
}

}  // namespace windrow::index::glass
