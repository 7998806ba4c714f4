#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "formats/ocr/network/kernels.h"

namespace windrow::formats::network {

/// Padded with zeros to whole tiles.
struct Matrix {
    std::vector<Tile> tiles;
    std::vector<int32_t> totals;
    size_t inputs = 0;

    MatrixView view() const { return {tiles.data(), totals.data(), inputs, totals.size()}; }
};

struct Layer {
    /// Without the padding.
    size_t outputs = 0;
    Matrix weights;
    std::vector<int32_t> biases;
    std::vector<float> scales;
};

struct Lstm {
    size_t cells = 0;
    Layer from_input;
    Matrix from_last_output;
    bool runs_backward = false;
};

/// The shape of the networks in Tesseract's "fast" language files.
struct Model {
    /// Finds features in each patch of the image. The strongest in each pool of patches go on.
    Layer patches;
    /// Runs down each column of pools. Its last output goes on.
    Lstm down;
    std::vector<Lstm> along;
    /// Scores each character for each column.
    Layer characters;
};

/// From a network as a language file holds it. There is none if it has another shape or is not quantised.
std::optional<Model> read_model(std::string_view stored);

}  // namespace windrow::formats::network
