#pragma once

#include <complex>

#include "formats/pdf/glyph.h"

namespace windrow::formats {

/// Lays slanted and curved text straight, so that its words and lines can be found. A line that is a little
/// askew, as in the text of a scan, stays where it starts. Each other one gets a row of its own.
class Leveller {
  public:
    using Point = std::complex<float>;

    /// Takes each character as it is drawn: its start on the page, the unit vector along its baseline, and
    /// its size. Gives a glyph of no width.
    Glyph level(Point place, Point direction, float size);

  private:
    void follow(Point place, Point direction, float size);

    float last_row_ = 0;
    /// Whether the last character had to be turned, and whether it lies in a row of its own.
    bool is_turned_ = false;
    bool is_slanted_ = false;
    /// How many of the last characters lie in one straight line.
    size_t straight_run_ = 0;
    /// Of the last character: as the page has it, and as it is laid.
    float size_ = 0;
    Point place_;
    Point direction_;
    Point level_place_;
    Point level_direction_;
};

}  // namespace windrow::formats
