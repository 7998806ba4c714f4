#pragma once

#include <cstddef>
#include <cstdint>

// The arithmetic of Tesseract's quantised networks. Values between layers are bytes, in which 127 stands for
// one. Each rounding happens where it does in a default build of Tesseract, so the results are equal to the
// last bit.
namespace windrow::formats::network {

constexpr size_t inputs_in_tile = 4;
constexpr size_t outputs_in_tile = 16;
/// A patch is a square of pixels, and a pool a square of patches.
constexpr size_t patch_side = 3;
constexpr size_t pixels_in_patch = patch_side * patch_side;
constexpr size_t pool_side = 3;
constexpr size_t patches_in_pool = pool_side * pool_side;

/// A row of an LSTM's sums has each of these for all its cells, in this order.
enum Gate : size_t { candidate_gate, input_gate, forget_gate, output_gate, gates };

struct alignas(64) Tile {
    int8_t weights[outputs_in_tile][inputs_in_tile];
};

struct MatrixView {
    /// All the tiles of the first outputs, then all those of the next.
    const Tile* tiles;
    /// The sum of each output's weights.
    const int32_t* totals;
    size_t inputs;
    size_t outputs;
};

/// Straight pieces that follow a function from 0 to 16, where it is 1.
struct Curve {
    static constexpr size_t pieces = 4096;
    static constexpr float pieces_in_one = 256;
    struct {
        float start;
        float rise;
    } piece[pieces];
};

const Curve& tanh_curve();
const Curve& logistic_curve();

struct Kernels {
    /// For each row of `in`, a row of sums. They start from `biases`, or from what they hold if that is null.
    void (*multiply)(const MatrixView& matrix, const int8_t* in, size_t rows, const int32_t* biases,
                     int32_t* sums);
    /// For each pool of rows, the tanh of each feature's largest sum.
    void (*pool)(const int32_t* sums, const float* scales, size_t features, size_t pools, int8_t* out);
    /// One step for each row of LSTM cells.
    void (*step)(const int32_t* sums, const float* scales, size_t cells, size_t rows, float* states,
                 int8_t* out);
};

extern const Kernels avx2_kernels;
extern const Kernels avx512_kernels;

}  // namespace windrow::formats::network
