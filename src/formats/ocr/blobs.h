#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "formats/ocr/pixels.h"

namespace windrow::formats {

/// In pixels. The right and bottom edges lie outside it.
struct Rectangle {
    int left = 0;
    int top = 0;
    int right = 0;
    int bottom = 0;

    int width() const { return right - left; }
    int height() const { return bottom - top; }
    int64_t area() const { return int64_t{std::max(width(), 0)} * std::max(height(), 0); }
    Rectangle transposed() const { return {top, left, bottom, right}; }

    /// Where the two do not meet, the width or height is minus their distance.
    Rectangle operator&(const Rectangle& other) const {
        return {std::max(left, other.left), std::max(top, other.top), std::min(right, other.right),
                std::min(bottom, other.bottom)};
    }
    Rectangle operator|(const Rectangle& other) const {
        return {std::min(left, other.left), std::min(top, other.top), std::max(right, other.right),
                std::max(bottom, other.bottom)};
    }
};

/// Connected pixels on one side of a threshold.
struct Blob {
    Rectangle box;
    int pixels = 0;
    bool is_light = false;
};

/// Both the dark and the light blobs of a grey image, without specks. Besides them it holds only two rows.
std::vector<Blob> find_blobs(Pix& grey, int threshold);

}  // namespace windrow::formats
