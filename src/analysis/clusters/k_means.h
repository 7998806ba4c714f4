#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "analysis/clusters/lsi.h"

// Spherical k-means: points and centres have length 1, and the nearest centre is the one with the highest
// cosine.
namespace windrow::analysis {

struct Clustering {
    Vectors centres;
    /// The sum of the points' cosines with their centres.
    double fit = 0;
};

/// One run from centres that greedy k-means++ draws. Requires at least as many points as clusters. `check` is
/// called often, and may throw.
Clustering find_centres(const Vectors& points, size_t clusters, uint32_t seed,
                        const std::function<void()>& check);

size_t nearest_centre(std::span<const float> point, const Vectors& centres);

}  // namespace windrow::analysis
