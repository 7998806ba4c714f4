#include "formats/pages/bitonal.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <optional>

// The page is judged in blocks of 8 by 8 dots. A block is cut at one threshold if it and its neighbours look
// like strokes on an even ground, and else at those of a halftone screen.
namespace windrow::formats {
namespace {

constexpr size_t side = 8;
constexpr uint8_t white = 255;

using Row = uint8_t __attribute__((vector_size(side)));
using TwoRows = uint8_t __attribute__((vector_size(2 * side)));

struct Tones {
    uint8_t darkest = white;
    uint8_t lightest = white;
};

/// Dots that grow in clusters survive a printer, and pack better than scattered ones.
const std::array<Row, side> screen = [] {
    // Tones beyond these are paper and ink.
    constexpr int darkest = 24;
    constexpr int lightest = 236;
    constexpr std::array<int, 16> rank_in_cell = {12, 5, 6, 13, 4, 0, 1, 7, 11, 3, 2, 8, 15, 10, 9, 14};
    std::array<Row, side> thresholds{};
    for (size_t y = 0; y < side; ++y) {
        for (size_t x = 0; x < side; ++x) {
            // Black dots grow in two of the four cells, and then white ones shrink in the others.
            const int rank = 2 * rank_in_cell.at(y % 4 * 4 + x % 4) + (y < 4 ? 0 : 1);
            const int step = (x < 4) == (y < 4) ? rank : 63 - rank;
            thresholds.at(y)[x] = static_cast<uint8_t>(lightest - (lightest - darkest) * step / 63);
        }
    }
    return thresholds;
}();

std::vector<Tones> measure_blocks(const Raster& grey) {
    const size_t stride = grey.stride();
    std::vector<Tones> blocks(grey.dots.size() / (side * side));
    Tones* block = blocks.data();
    for (size_t top = 0; top < grey.dots.size(); top += side * stride) {
        for (size_t at = top; at < top + stride; at += 2 * side, block += 2) {
            TwoRows darkest = ~TwoRows{};
            TwoRows lightest{};
            for (size_t y = 0; y < side; ++y) {
                TwoRows dots;
                std::memcpy(&dots, &grey.dots[at + y * stride], sizeof dots);
                darkest = dots < darkest ? dots : darkest;
                lightest = dots > lightest ? dots : lightest;
            }
            const auto halves = std::bit_cast<std::array<uint64_t, 2>>(darkest);
            for (size_t half = 0; half < 2; ++half) {
                if (halves.at(half) == UINT64_MAX) continue;
                Tones tones{white, 0};
                for (size_t x = half * side; x < (half + 1) * side; ++x)
                    tones = {std::min<uint8_t>(tones.darkest, darkest[x]),
                             std::max<uint8_t>(tones.lightest, lightest[x])};
                block[half] = tones;
            }
        }
    }
    return blocks;
}

std::optional<int> threshold_for_strokes(const std::vector<Tones>& blocks, size_t columns, size_t row,
                                         size_t column) {
    int darkest = white;
    int lightest = 0;
    // A light ground shows in every block, and so does a dark one.
    int light_ground = white;
    int dark_ground = 0;
    for (size_t y = std::max<size_t>(row, 1) - 1; y <= row + 1 && y * columns < blocks.size(); ++y) {
        for (size_t x = std::max<size_t>(column, 1) - 1; x <= column + 1 && x < columns; ++x) {
            const Tones tones = blocks[y * columns + x];
            darkest = std::min<int>(darkest, tones.darkest);
            lightest = std::max<int>(lightest, tones.lightest);
            light_ground = std::min<int>(light_ground, tones.lightest);
            dark_ground = std::max<int>(dark_ground, tones.darkest);
        }
    }
    const int contrast = lightest - darkest;
    const bool has_dark_strokes =
        contrast >= 20 && lightest >= 112 && 6 * (lightest - light_ground) <= contrast;
    const bool has_light_strokes = contrast >= 64 && darkest < 160 && 6 * (dark_ground - darkest) <= contrast;
    // The edge of a stroke goes to the stroke, so that a thin one stays whole.
    if (has_light_strokes && !has_dark_strokes) return darkest + contrast * 7 / 16;
    if (has_dark_strokes || contrast >= 176) return darkest + contrast * 9 / 16;
    return std::nullopt;
}

/// A bit for each dot that is darker than its threshold, from the highest down.
uint8_t black_bits(const uint8_t* dots, Row thresholds) {
    Row row;
    std::memcpy(&row, dots, sizeof row);
    const Row bits = std::bit_cast<Row>(row < thresholds) & Row{128, 64, 32, 16, 8, 4, 2, 1};
    // The product has the sum of all bytes in its highest.
    return static_cast<uint8_t>(std::bit_cast<uint64_t>(bits) * 0x0101010101010101 >> 56);
}

}  // namespace

std::vector<uint8_t> to_bitonal(const Raster& grey) {
    const size_t columns = grey.stride() / side;
    const std::vector<Tones> blocks = measure_blocks(grey);
    std::vector<uint8_t> bits(grey.dots.size() / side);
    for (size_t row = 0; row * columns < blocks.size(); ++row) {
        for (size_t column = 0; column < columns; ++column) {
            if (blocks[row * columns + column].darkest == white) continue;
            const std::optional<int> threshold = threshold_for_strokes(blocks, columns, row, column);
            const Row even = Row{} + static_cast<uint8_t>(threshold.value_or(0));
            for (size_t y = 0; y < side; ++y) {
                const size_t at = (row * side + y) * columns + column;
                bits[at] = black_bits(&grey.dots[at * side], threshold ? even : screen[y]);
            }
        }
    }
    return bits;
}

}  // namespace windrow::formats
