#include "formats/ocr/network/forward.h"

#include <algorithm>
#include <cmath>

namespace windrow::formats::network {
namespace {

/// Enough to use each weight several times while it is in a register, and few enough for the CPU's cache.
constexpr size_t columns_at_once = 16;

/// The same count of values for each column.
using Features = std::vector<int8_t>;

int8_t draw(std::minstd_rand& noise) {
    return static_cast<int8_t>(
        std::lround(2.0 * INT8_MAX * static_cast<double>(noise()) / INT32_MAX - INT8_MAX));
}

/// The patches of one row of pools, pool by pool. Those that fill no pool are cut too, as they use up noise.
void cut_patches(const LineImage& image, size_t top, size_t patch_size, std::minstd_rand& noise,
                 int8_t* out) {
    const auto [pixels, width, height] = image;
    for (size_t y = top; y < top + pool_side; ++y) {
        for (size_t x = 0; x < width; ++x) {
            int8_t* patch =
                out + (x / pool_side * patches_in_pool + (y - top) * pool_side + x % pool_side) * patch_size;
            const bool is_inside = x > 0 && y > 0 && x + 1 < width && y + 1 < height;
#pragma GCC unroll 9
            for (size_t at = 0; at < pixels_in_patch; ++at) {
                // These wrap round before the first pixel.
                const size_t from_x = x + at / patch_side - 1;
                const size_t from_y = y + at % patch_side - 1;
                patch[at] = is_inside || (from_x < width && from_y < height) ? pixels[from_y * width + from_x]
                                                                             : draw(noise);
            }
        }
    }
}

void apply(const Kernels& kernels, const Layer& layer, const int8_t* in, size_t rows, int32_t* sums) {
    kernels.multiply(layer.weights.view(), in, rows, layer.biases.data(), sums);
}

/// `sums` holds what the inputs gave. `out` may be `last_out`.
void step(const Kernels& kernels, const Lstm& lstm, int32_t* sums, const int8_t* last_out, size_t rows,
          float* states, int8_t* out) {
    kernels.multiply(lstm.from_last_output.view(), last_out, rows, nullptr, sums);
    kernels.step(sums, lstm.from_input.scales.data(), lstm.cells, rows, states, out);
}

/// All columns go down together, so only one row of pools is ever held.
Features run_down(const Model& model, const Kernels& kernels, const LineImage& image,
                  std::minstd_rand& noise) {
    const size_t columns = image.columns();
    const size_t patch_size = model.patches.weights.inputs;
    const size_t pool_size = patches_in_pool * patch_size;
    const size_t features = model.patches.outputs;
    const size_t cells = model.down.cells;
    std::vector<int8_t> patches((columns + 1) * pool_size);
    std::vector<int32_t> sums(columns_at_once * std::max(patches_in_pool * features, gates * cells));
    Features pooled(columns_at_once * features);
    std::vector<float> states(columns * cells);
    Features out(columns * cells);
    for (size_t top = 0; top + pool_side <= image.height; top += pool_side) {
        cut_patches(image, top, patch_size, noise, patches.data());
        for (size_t first = 0; first < columns; first += columns_at_once) {
            const size_t count = std::min(columns_at_once, columns - first);
            apply(kernels, model.patches, &patches[first * pool_size], count * patches_in_pool, sums.data());
            kernels.pool(sums.data(), model.patches.scales.data(), features, count, pooled.data());
            apply(kernels, model.down.from_input, pooled.data(), count, sums.data());
            int8_t* outputs = &out[first * cells];
            step(kernels, model.down, sums.data(), outputs, count, &states[first * cells], outputs);
        }
    }
    return out;
}

Features run_along(const Lstm& lstm, const Kernels& kernels, const Features& in, size_t columns) {
    const size_t cells = lstm.cells;
    std::vector<int32_t> sums(columns_at_once * gates * cells);
    std::vector<float> states(cells);
    Features out(columns * cells);
    // Still zeros at the first step.
    const int8_t* last_out = out.data();
    for (size_t done = 0; done < columns; done += columns_at_once) {
        const size_t count = std::min(columns_at_once, columns - done);
        const size_t first = lstm.runs_backward ? columns - done - count : done;
        apply(kernels, lstm.from_input, &in[first * lstm.from_input.weights.inputs], count, sums.data());
        for (size_t steps = 0; steps < count; ++steps) {
            const size_t at = lstm.runs_backward ? count - 1 - steps : steps;
            int8_t* outputs = &out[(first + at) * cells];
            step(kernels, lstm, &sums[at * gates * cells], last_out, 1, states.data(), outputs);
            last_out = outputs;
        }
    }
    return out;
}

void take_softmax(const Layer& layer, const int32_t* sums, float* out) {
    constexpr float lowest_exponent = -86;
    const size_t count = layer.outputs;
    for (size_t at = 0; at < count; ++at) out[at] = static_cast<float>(sums[at]) * layer.scales[at];
    const float highest = *std::max_element(out, out + count);
    float total = 0;
    for (size_t at = 0; at < count; ++at)
        total += out[at] = std::exp(std::max(out[at] - highest, lowest_exponent));
    for (size_t at = 0; at < count; ++at) out[at] /= total;
}

}  // namespace

void run_forward(const Model& model, const Kernels& kernels, const LineImage& image, std::minstd_rand& noise,
                 float* probabilities) {
    const size_t columns = image.columns();
    Features features = run_down(model, kernels, image, noise);
    for (const Lstm& lstm : model.along) features = run_along(lstm, kernels, features, columns);

    const Layer& layer = model.characters;
    std::vector<int32_t> sums(layer.biases.size());
    for (size_t column = 0; column < columns; ++column) {
        apply(kernels, layer, &features[column * layer.weights.inputs], 1, sums.data());
        take_softmax(layer, sums.data(), probabilities + column * layer.outputs);
    }
}

}  // namespace windrow::formats::network
