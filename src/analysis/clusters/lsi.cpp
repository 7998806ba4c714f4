#include "analysis/clusters/lsi.h"

#include <Eigen/Core>
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <random>

namespace windrow::analysis {
namespace {

using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// A matrix with a row for each term, times the rows and then their transpose.
Matrix times_covariance(const SparseRows& rows, const Matrix& basis) {
    Matrix product = Matrix::Zero(basis.rows(), basis.cols());
    Eigen::RowVectorXf place(basis.cols());
    for (size_t number = 0; number < rows.size(); ++number) {
        place.setZero();
        for (const Weight& weight : rows.row(number)) place += weight.value * basis.row(weight.term);
        for (const Weight& weight : rows.row(number)) product.row(weight.term) += weight.value * place;
    }
    return product;
}

/// The eigenvectors of a small symmetric matrix, largest first, without those whose values are mere rounding.
std::pair<Matrix, Eigen::VectorXf> decompose(const Matrix& symmetric) {
    constexpr float least_share = 1e-6F;
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(symmetric.cast<double>());
    const Eigen::VectorXf values = solver.eigenvalues().reverse().cast<float>();
    const Eigen::Index kept = (values.array() > values[0] * least_share).count();
    return {solver.eigenvectors().rowwise().reverse().leftCols(kept).cast<float>(), values.head(kept)};
}

/// Orthonormal columns that span the same space.
Matrix orthonormalise(Matrix columns) {
    // Columns of one length keep the small ones from drowning in the products.
    // Unless the lengths are stored first, Eigen works them out again for each row.
    const Eigen::RowVectorXf lengths = columns.colwise().norm().cwiseMax(1e-20F);
    columns.array().rowwise() /= lengths.array();
    const auto [vectors, values] = decompose(columns.transpose() * columns);
    const Matrix turn = vectors * values.cwiseSqrt().cwiseInverse().asDiagonal();
    return columns * turn;
}

}  // namespace

Vectors find_term_vectors(const SparseRows& rows, size_t terms, size_t dimensions) {
    constexpr size_t spare_dimensions = 12;
    constexpr int rounds = 4;
    if (rows.weights.empty()) return {};
    // Random sums of the rows already lie in their space.
    Matrix basis = Matrix::Zero(static_cast<Eigen::Index>(terms),
                                static_cast<Eigen::Index>(dimensions + spare_dimensions));
    std::mt19937 random;
    Eigen::RowVectorXf signs(basis.cols());
    for (size_t number = 0; number < rows.size(); ++number) {
        for (float& sign : signs) sign = (random() & 1) != 0 ? 1 : -1;
        for (const Weight& weight : rows.row(number)) basis.row(weight.term) += weight.value * signs;
    }
    basis = orthonormalise(std::move(basis));
    for (int round = 0; round < rounds; ++round) basis = orthonormalise(times_covariance(rows, basis));

    const Matrix turn = decompose(basis.transpose() * times_covariance(rows, basis)).first;
    const Matrix leading = turn.leftCols(std::min(turn.cols(), static_cast<Eigen::Index>(dimensions)));
    const Matrix vectors = basis * leading;
    return {static_cast<size_t>(vectors.cols()), {vectors.data(), vectors.data() + vectors.size()}};
}

bool project(std::span<const Weight> row, const Vectors& term_vectors, std::vector<float>& place) {
    const auto dimensions = static_cast<Eigen::Index>(term_vectors.dimensions);
    Eigen::VectorXf sum = Eigen::VectorXf::Zero(dimensions);
    for (const Weight& weight : row)
        sum +=
            weight.value * Eigen::Map<const Eigen::VectorXf>(term_vectors.at(weight.term).data(), dimensions);
    if (sum.squaredNorm() == 0) return false;
    sum.normalize();
    place.assign(sum.begin(), sum.end());
    return true;
}

}  // namespace windrow::analysis
