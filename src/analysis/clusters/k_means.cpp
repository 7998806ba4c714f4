#include "analysis/clusters/k_means.h"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <utility>

namespace windrow::analysis {
namespace {

using Eigen::Index;
using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using View = Eigen::Map<const Matrix>;

View view_of(const Vectors& vectors) {
    return {vectors.values.data(), static_cast<Index>(vectors.size()),
            static_cast<Index>(vectors.dimensions)};
}

/// Each next centre is the best of a few points, drawn by their distance from the centres so far.
Matrix draw_centres(const View& points, Index clusters, uint32_t seed, const std::function<void()>& check) {
    const Index trials = 2 + static_cast<Index>(std::log(clusters));
    std::mt19937 random(seed);
    Matrix centres(clusters, points.cols());
    Eigen::VectorXf distances = Eigen::VectorXf::Constant(points.rows(), 2);
    std::vector<double> sums(points.rows());
    Matrix candidates(trials, points.cols());
    for (Index centre = 0; centre < clusters; ++centre) {
        check();
        std::inclusive_scan(distances.begin(), distances.end(), sums.begin(), std::plus(), 0.0);
        for (Index trial = 0; trial < trials; ++trial) {
            // The standard leaves its distributions to each library, but fixes the engine.
            const double share = static_cast<double>(random()) / (std::mt19937::max() + 1.0);
            const Index drawn = std::ranges::upper_bound(sums, share * sums.back()) - sums.begin();
            candidates.row(trial) = points.row(std::min(drawn, points.rows() - 1));
        }
        Matrix after = points * candidates.transpose();
        after = (1 - after.array()).max(0).min(distances.replicate(1, trials).array());
        Index best = 0;
        after.colwise().sum().minCoeff(&best);
        centres.row(centre) = candidates.row(best);
        distances = after.col(best);
    }
    return centres;
}

}  // namespace

Clustering find_centres(const Vectors& point_vectors, size_t clusters, uint32_t seed,
                        const std::function<void()>& check) {
    constexpr int most_rounds = 100;
    constexpr double least_gain = 1e-4;
    constexpr Index points_at_a_time = 1024;
    const View points = view_of(point_vectors);
    Matrix centres = draw_centres(points, static_cast<Index>(clusters), seed, check);
    double fit = 0;
    Matrix cosines;
    for (int round = 0; round < most_rounds; ++round) {
        Matrix sums = Matrix::Zero(centres.rows(), centres.cols());
        const double fit_before = std::exchange(fit, 0);
        for (Index first = 0; first < points.rows(); first += points_at_a_time) {
            check();
            cosines.noalias() = points.middleRows(first, std::min(points_at_a_time, points.rows() - first)) *
                                centres.transpose();
            for (Index at = 0; at < cosines.rows(); ++at) {
                Index nearest = 0;
                fit += cosines.row(at).maxCoeff(&nearest);
                sums.row(nearest) += points.row(first + at);
            }
        }
        for (Index centre = 0; centre < centres.rows(); ++centre) {
            if (sums.row(centre).squaredNorm() > 0) centres.row(centre) = sums.row(centre).normalized();
        }
        if (fit - fit_before < least_gain * fit) break;
    }
    return {{point_vectors.dimensions, {centres.data(), centres.data() + centres.size()}}, fit};
}

size_t nearest_centre(std::span<const float> point, const Vectors& centres) {
    const Eigen::VectorXf own = Eigen::Map<const Eigen::VectorXf>(point.data(), std::ssize(point));
    Index nearest = 0;
    (view_of(centres) * own).maxCoeff(&nearest);
    return nearest;
}

}  // namespace windrow::analysis
