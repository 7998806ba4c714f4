#pragma once

#include <GfxState.h>

#include <complex>

namespace windrow::formats {

/// Poppler finds words and lines only along the edges of the page, so slanted text is turned for it. A line
/// that is a little askew, as in the text of a scan, stays where it starts. Others get a row below the page.
class Leveller {
  public:
    using Point = std::complex<double>;

    /// In device space. Below the first row there must be nothing else.
    explicit Leveller(Point first_row) : row_(first_row) {}

    /// Takes each character as it is drawn, with its place in user space.
    void follow(const GfxState& state, double x, double y);

    /// Calls `draw` while the state is turned so that the last character lies level.
    template <class Draw>
    void level(GfxState& state, Draw draw) const {
        if (!is_turned_) return draw();
        Matrix was{};
        state.getCTM(&was);
        turn(state);
        draw();
        state.setCTM(was.m[0], was.m[1], was.m[2], was.m[3], was.m[4], was.m[5]);
    }

  private:
    void turn(GfxState& state) const;

    Point row_;
    bool is_turned_ = false;
    /// How many of the last characters lie in one straight line.
    size_t straight_run_ = 0;
    /// Of the last character: as the page has it, and as Poppler is shown it.
    double size_ = 0;
    Point place_;
    Point direction_;
    Point level_place_;
    Point level_direction_;
};

}  // namespace windrow::formats
