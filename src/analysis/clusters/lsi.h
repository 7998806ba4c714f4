#pragma once

#include <cstdint>
#include <span>
#include <vector>

// Latent semantic indexing. The results depend on nothing but the input.
namespace windrow::analysis {

struct Weight {
    uint32_t term;
    float value;
};

struct SparseRows {
    std::vector<size_t> starts = {0};
    std::vector<Weight> weights;

    size_t size() const { return starts.size() - 1; }
    std::span<const Weight> row(size_t number) const {
        return std::span(weights).subspan(starts[number], starts[number + 1] - starts[number]);
    }
};

/// Vectors of one length, one after another.
struct Vectors {
    size_t dimensions = 0;
    std::vector<float> values;

    size_t size() const { return dimensions == 0 ? 0 : values.size() / dimensions; }
    std::span<const float> at(size_t number) const {
        return std::span(values).subspan(number * dimensions, dimensions);
    }
};

/// A vector for each term: the leading right singular vectors, by the randomised method of Halko, Martinsson
/// and Tropp. There are fewer dimensions if the rows do not have as many.
Vectors find_term_vectors(const SparseRows& rows, size_t terms, size_t dimensions);

/// Makes `place` a row's direction in the latent space, of length 1. False if it has none.
bool project(std::span<const Weight> row, const Vectors& term_vectors, std::vector<float>& place);

}  // namespace windrow::analysis
