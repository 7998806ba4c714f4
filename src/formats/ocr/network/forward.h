#pragma once

#include <random>

#include "formats/ocr/network/model.h"

namespace windrow::formats::network {

/// A line of text, row by row, from -127 for ink to 127 for paper. Each side is at least `pool_side`.
struct LineImage {
    const int8_t* pixels;
    size_t width;
    size_t height;

    size_t columns() const { return width / pool_side; }
};

/// Writes each character's probability for each column. What lies beyond the image is drawn from `noise`.
void run_forward(const Model& model, const Kernels& kernels, const LineImage& image, std::minstd_rand& noise,
                 float* probabilities);

}  // namespace windrow::formats::network
