#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace windrow::review {

struct Feature {
    uint32_t number;
    float value;
};

struct Example {
    std::vector<Feature> features;
    bool is_relevant = false;
    /// The weight of its loss.
    double cost = 1;
};

/// Logistic regression: the weights w that minimise |w|²/2 + Σ cost · log(1 + exp(∓w·x)). The same examples
/// in the same order give the same weights.
std::vector<double> fit_logistic(std::span<const Example> examples, size_t features);

}  // namespace windrow::review
