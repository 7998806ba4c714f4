#pragma once

#include <cstddef>
#include <cstdint>

// The arithmetic of Tesseract's quantised networks. Values between layers are bytes, in which 127 stands for
// one. Each rounding happens where Tesseract's does, so the results are equal to the last bit.
namespace windrow::network {

constexpr size_t inputs_in_tile = 4;
constexpr size_t outputs_in_tile = 16;
constexpr size_t gates = 4;
/// The pixels of a patch, and the patches of a pool, are this many each way.
constexpr size_t side = 3;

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
    /// One step for each row of LSTM cells. A row of sums has the cells' candidates, then their input, forget
    /// and output gates.
    void (*step)(const int32_t* sums, const float* scales, size_t cells, size_t rows, float* states,
                 int8_t* out);
};

extern const Kernels avx2_kernels;
extern const Kernels avx512_kernels;

}  // namespace windrow::network
