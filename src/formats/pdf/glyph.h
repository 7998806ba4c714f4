#pragma once

#include <cstdint>

namespace windrow::formats {

/// Which way a line runs on the page as it is shown. Each of the first four is a quarter turn from the last.
enum class Direction : uint8_t { right, down, left, up, slanted };

/// A gap of more than this many font sizes parts two words.
constexpr float least_space = 0.15F;

/// One character on a page, in points. The page is turned so that the character's line runs to the right, and
/// later lines have greater baselines.
struct Glyph {
    float left;
    float right;
    float baseline;
    /// Its font's size.
    float size;
    char32_t character;
    Direction direction;
    /// The page draws a space just before it.
    bool follows_space = false;
    bool has_vertical_font = false;

    float width() const { return right - left; }
};

}  // namespace windrow::formats
