#include "formats/pdf/leveller.h"

#include <GfxFont.h>

#include <algorithm>
#include <cmath>

namespace windrow::formats {
namespace {

using Point = Leveller::Point;

// Sines of angles.
constexpr double least_slant = 0.001;
constexpr double most_skew = 0.07;
constexpr double sharpest_bend = 0.5;

Point nearest_axis(Point direction) {
    return std::abs(direction.real()) >= std::abs(direction.imag())
               ? Point(std::copysign(1, direction.real()), 0)
               : Point(0, std::copysign(1, direction.imag()));
}

double slant_of(Point direction) {
    return std::min(std::abs(direction.real()), std::abs(direction.imag()));
}

}  // namespace

void Leveller::follow(const GfxState& state, double x, double y) {
    Matrix font{};
    state.getFontTransMat(&font.m[0], &font.m[1], &font.m[2], &font.m[3]);
    if (!is_turned_ && (font.m[0] == 0 || font.m[1] == 0)) return;

    const Point direction = Point(font.m[0], font.m[1]) / std::hypot(font.m[0], font.m[1]);
    const double slant = slant_of(direction);
    const double size = std::hypot(font.m[2], font.m[3]);
    state.transform(x, y, &x, &y);
    const Point place(x, y);
    // Both are as the last character sees them.
    const Point step = (place - place_) * std::conj(direction_);
    const Point bend = direction * std::conj(direction_);
    const bool is_on_line =
        is_turned_ && bend.real() > 0 && std::abs(step.imag()) < std::max(size, size_) / 2;
    const bool goes_straight = is_on_line && std::abs(bend.imag()) < least_slant;
    // A curve turns at each letter, or after the space that follows it. Level text after a stamp is no curve.
    const bool ends_stamp = straight_run_ > 2 && slant_of(direction_) > most_skew && slant <= most_skew;
    straight_run_ = goes_straight ? straight_run_ + 1 : 1;

    if (goes_straight) {
        level_place_ += step * level_direction_;
    } else if (is_on_line && !ends_stamp && std::abs(bend.imag()) < sharpest_bend &&
               std::abs(step) < 2 * size) {
        level_place_ += step.real() * level_direction_;
    } else if (slant > most_skew) {
        level_place_ = row_ + Point(0, size);
        level_direction_ = 1;
        row_ += Point(0, 1.2 * size);
    } else {
        is_turned_ = slant > least_slant;
        level_place_ = place;
        level_direction_ = nearest_axis(direction);
    }
    size_ = size;
    place_ = place;
    direction_ = direction;
    // Poppler drops what lies outside, and writing that runs down would cross the rows.
    const bool fits = level_place_.real() > 0 && level_place_.real() < state.getPageWidth() &&
                      level_place_.imag() > 0 && level_place_.imag() < state.getPageHeight();
    is_turned_ =
        (is_turned_ || slant > most_skew) && fits && state.getFont() && state.getFont()->getWMode() == 0;
}

void Leveller::turn(GfxState& state) const {
    const Point rotation = level_direction_ * std::conj(direction_);
    const double* matrix = state.getCTM();
    const Point across = Point(matrix[0], matrix[1]) * rotation;
    const Point up = Point(matrix[2], matrix[3]) * rotation;
    const Point origin = (Point(matrix[4], matrix[5]) - place_) * rotation + level_place_;
    state.setCTM(across.real(), across.imag(), up.real(), up.imag(), origin.real(), origin.imag());
}

}  // namespace windrow::formats
