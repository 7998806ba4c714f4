#include <cmath>

#include "formats/ocr/network/kernels.h"

namespace windrow::formats::network {
namespace {

Curve curve_of(double (*function)(double)) {
    Curve curve{};
    for (size_t at = 0; at < Curve::pieces; ++at)
        curve.piece[at].start = static_cast<float>(function(static_cast<double>(at) / Curve::pieces_in_one));
    for (size_t at = 0; at + 1 < Curve::pieces; ++at)
        curve.piece[at].rise = curve.piece[at + 1].start - curve.piece[at].start;
    curve.piece[Curve::pieces - 1].start = 1;
    return curve;
}

}  // namespace

const Curve& tanh_curve() {
    static const Curve curve = curve_of([](double x) { return std::tanh(x); });
    return curve;
}

const Curve& logistic_curve() {
    static const Curve curve = curve_of([](double x) { return 1 / (1 + std::exp(-x)); });
    return curve;
}

}  // namespace windrow::formats::network
