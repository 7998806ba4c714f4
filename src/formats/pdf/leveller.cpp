#include "formats/pdf/leveller.h"

#include <algorithm>
#include <cmath>

namespace windrow::formats {
namespace {

using Point = Leveller::Point;

// Sines of angles.
constexpr float least_slant = 0.001F;
constexpr float most_skew = 0.07F;
constexpr float sharpest_bend = 0.5F;

Point nearest_axis(Point direction) {
    return std::abs(direction.real()) >= std::abs(direction.imag())
               ? Point(std::copysign(1.0F, direction.real()), 0)
               : Point(0, std::copysign(1.0F, direction.imag()));
}

float slant_of(Point direction) {
    return std::min(std::abs(direction.real()), std::abs(direction.imag()));
}

Direction name_of(Point axis) {
    if (axis.imag() == 0) return axis.real() > 0 ? Direction::right : Direction::left;
    return axis.imag() > 0 ? Direction::down : Direction::up;
}

}  // namespace

Glyph Leveller::level(Point place, Point direction, float size) {
    if (!is_turned_ && direction == Point(1, 0))
        return {place.real(), place.real(), place.imag(), size, 0, Direction::right};
    follow(place, direction, size);
    const Point turned = level_place_ * std::conj(level_direction_);
    return {turned.real(),
            turned.real(),
            turned.imag(),
            size,
            0,
            is_slanted_ ? Direction::slanted : name_of(level_direction_)};
}

void Leveller::follow(Point place, Point direction, float size) {
    const float slant = slant_of(direction);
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
        is_turned_ = is_slanted_ = true;
        last_row_ += 2 * std::max(size, size_);
        level_place_ = {0, last_row_};
        level_direction_ = 1;
    } else {
        is_turned_ = slant > least_slant;
        is_slanted_ = false;
        level_place_ = place;
        level_direction_ = nearest_axis(direction);
    }
    size_ = size;
    place_ = place;
    direction_ = direction;
}

}  // namespace windrow::formats
