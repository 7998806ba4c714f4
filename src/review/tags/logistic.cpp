#include "review/tags/logistic.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

// The method is coordinate descent on the dual problem, where w = Σ ±share · x, and each example's share is
// between 0 and its cost.
namespace windrow::review {
namespace {

constexpr int most_passes = 100;
/// Of an example's margin. A ranking gains nothing from a closer fit.
constexpr double tolerance = 0.01;

double chance_of_error(double margin) {
    return 1 / (1 + std::exp(margin));
}

/// Solves margin = base + reach · chance_of_error(margin): where an example ends up if only its share
/// changes.
double settle_margin(double base, double reach) {
    constexpr int most_steps = 100;
    // The equation's one inflection is at 0, so from this start Newton's method never overshoots.
    double margin = std::clamp(0.0, base, base + reach);
    for (int count = 0; count < most_steps; ++count) {
        const double chance = chance_of_error(margin);
        const double step = (margin - base - reach * chance) / (1 + reach * chance * (1 - chance));
        margin -= step;
        if (std::abs(step) < tolerance / 100) break;
    }
    return margin;
}

}  // namespace

std::vector<double> fit_logistic(std::span<const Example> examples, size_t features) {
    std::vector<double> weights(features);
    std::vector<double> shares(examples.size());
    std::vector<size_t> order(examples.size());
    std::iota(order.begin(), order.end(), 0);
    std::mt19937_64 random;  // NOLINT(cert-msc51-cpp): the answer must be the same each time.
    for (int pass = 0; pass < most_passes; ++pass) {
        // A fixed order converges far more slowly, and std::shuffle differs between libraries.
        for (size_t left = order.size(); left > 1; --left) std::swap(order[left - 1], order[random() % left]);
        double largest_step = 0;
        for (const size_t at : order) {
            const Example& example = examples[at];
            const double sign = example.is_relevant ? 1 : -1;
            double margin = 0;
            double square = 0;
            for (const Feature& feature : example.features) {
                margin += sign * weights[feature.number] * feature.value;
                square += double{feature.value} * feature.value;
            }
            const double settled = settle_margin(margin - shares[at] * square, example.cost * square);
            const double change = example.cost * chance_of_error(settled) - shares[at];
            shares[at] += change;
            for (const Feature& feature : example.features)
                weights[feature.number] += sign * change * feature.value;
            largest_step = std::max(largest_step, std::abs(settled - margin));
        }
        if (largest_step < tolerance) break;
    }
    return weights;
}

}  // namespace windrow::review
