#pragma once

#include <cstring>

#include "formats/ocr/network/kernels.h"

namespace windrow::formats::network {

/// Each `Cpu` is compiled with its own instructions, so nothing here may call an inline function that other
/// files share.
template <class Cpu>
class KernelsFor {
  public:
    static void multiply(const MatrixView& matrix, const int8_t* in, size_t rows, const int32_t* biases,
                         int32_t* sums) {
        constexpr size_t wide = 4;
        size_t output = 0;
        for (; output + wide * lanes <= matrix.outputs; output += wide * lanes)
            multiply_strip<wide>(matrix, output, in, rows, biases, sums);
        for (; output < matrix.outputs; output += lanes)
            multiply_strip<1>(matrix, output, in, rows, biases, sums);
    }

    // Tesseract takes the tanh first, but tanh is monotonic, so the largest stays the largest.
    static void pool(const int32_t* sums, const float* scales, size_t features, size_t pools, int8_t* out) {
        const Curve& curve = tanh_curve();
        for (; pools > 0; --pools, sums += patches_in_pool * features, out += features) {
            for (size_t at = 0; at < features; at += lanes) {
                auto largest = load<Integers>(sums + at);
                for (size_t row = 1; row < patches_in_pool; ++row) {
                    const auto next = load<Integers>(sums + row * features + at);
                    largest = next > largest ? next : largest;
                }
                quantise(tanh(curve, to_floats(largest) * load<Floats>(scales + at)), out + at);
            }
        }
    }

    static void step(const int32_t* sums, const float* scales, size_t cells, size_t rows, float* states,
                     int8_t* out) {
        constexpr float largest_state = 100;
        const Curve& tanh_table = tanh_curve();
        const Curve& logistic_table = logistic_curve();
        for (; rows > 0; --rows, sums += gates * cells, states += cells, out += cells) {
            for (size_t at = 0; at < cells; at += lanes) {
                const auto sum = [&](Gate gate) {
                    const size_t first = gate * cells + at;
                    return to_floats(load<Integers>(sums + first)) * load<Floats>(scales + first);
                };
                Floats state =
                    load<Floats>(states + at) * logistic(logistic_table, sum(forget_gate)) +
                    tanh(tanh_table, sum(candidate_gate)) * logistic(logistic_table, sum(input_gate));
                state = state > largest_state ? largest_state : state;
                state = state < -largest_state ? -largest_state : state;
                std::memcpy(states + at, &state, sizeof state);
                quantise(tanh(tanh_table, state) * logistic(logistic_table, sum(output_gate)), out + at);
            }
        }
    }

  private:
    using Integers = typename Cpu::Integers;
    using Floats = typename Cpu::Floats;
    static constexpr size_t lanes = sizeof(Integers) / sizeof(int32_t);

    template <class T>
    static T load(const void* place) {
        T value;
        std::memcpy(&value, place, sizeof value);
        return value;
    }

    static Floats to_floats(Integers values) { return __builtin_convertvector(values, Floats); }
    static Integers truncate(Floats values) { return __builtin_convertvector(values, Integers); }

    static Floats follow(const Curve& curve, Floats x) {
        constexpr float last = Curve::pieces - 1;
        Floats place = (x < 0 ? -x : x) * Curve::pieces_in_one;
        place = place < last ? place : last;
        const Integers piece = truncate(place);
        Floats start;
        Floats rise;
        Cpu::look_up(curve, piece, start, rise);
        return start + rise * (place - to_floats(piece));
    }

    static Floats tanh(const Curve& curve, Floats x) {
        const Floats y = follow(curve, x);
        return x < 0 ? -y : y;
    }

    static Floats logistic(const Curve& curve, Floats x) {
        const Floats y = follow(curve, x);
        return x < 0 ? 1 - y : y;
    }

    static void quantise(Floats values, int8_t* out) {
        values *= INT8_MAX;
        Cpu::store_bytes(truncate(values < 0 ? values - 0.5F : values + 0.5F), out);
    }

    template <size_t Width>
    static void multiply_strip(const MatrixView& matrix, size_t output, const int8_t* in, size_t rows,
                               const int32_t* biases, int32_t* sums) {
        constexpr size_t height = Cpu::rows_at_once;
        size_t row = 0;
        for (; row + height <= rows; row += height)
            multiply_block<height, Width>(matrix, output, in + row * matrix.inputs, biases,
                                          sums + row * matrix.outputs);
        for (; row < rows; ++row)
            multiply_block<1, Width>(matrix, output, in + row * matrix.inputs, biases,
                                     sums + row * matrix.outputs);
    }

    /// The block stays in registers, for which its loops must be unrolled.
    template <size_t Height, size_t Width>
    static void multiply_block(const MatrixView& matrix, size_t output, const int8_t* in,
                               const int32_t* biases, int32_t* sums) {
        const size_t inputs = matrix.inputs;
        const size_t outputs = matrix.outputs;
        const size_t tiles = inputs / inputs_in_tile;
        Integers block[Height * Width] = {};
        for (size_t tile = 0; tile < tiles; ++tile) {
#pragma GCC unroll 16
            for (size_t at = 0; at < Height * Width; ++at) {
                const size_t first = output + at % Width * lanes;
                const Tile& weights = matrix.tiles[first / outputs_in_tile * tiles + tile];
                block[at] =
                    Cpu::add_products(block[at], load<Integers>(weights.weights[first % outputs_in_tile]),
                                      load<int32_t>(in + at / Width * inputs + tile * inputs_in_tile));
            }
        }
#pragma GCC unroll 16
        for (size_t at = 0; at < Height * Width; ++at) {
            const size_t first = output + at % Width * lanes;
            int32_t* place = sums + at / Width * outputs + first;
            const Integers sum = block[at] + load<Integers>(biases != nullptr ? biases + first : place) -
                                 load<Integers>(matrix.totals + first) * Cpu::added_to_inputs;
            std::memcpy(place, &sum, sizeof sum);
        }
    }
};

template <class Cpu>
constexpr Kernels kernels_for{KernelsFor<Cpu>::multiply, KernelsFor<Cpu>::pool, KernelsFor<Cpu>::step};

}  // namespace windrow::formats::network
