#pragma once

#include <vector>

#include "formats/ocr/blobs.h"

namespace windrow::formats {

/// A row of shapes like letters, on an even ground.
struct TextLine {
    /// Of an upright line in the image, and of a vertical one in the transposed image.
    Rectangle box;
    bool is_vertical = false;
    bool is_light = false;
    /// An estimate, where they touch.
    int letters = 0;
    /// The letters that stand as close to the one before as they do within a word.
    int close_letters = 0;
    int letter_height = 0;
    /// The grey of its ground.
    int paper = 0;
    bool is_evenly_lit = true;
    /// It is so regular, and on so clean a ground, that it can hardly be anything but text.
    bool is_clear = false;
    /// How far it falls for each pixel to the right.
    double slope = 0;

    Rectangle place() const { return is_vertical ? box.transposed() : box; }
};

/// Adds the lines, or pieces of lines, that show at one threshold: dark and light, across and down.
void find_chains(Pix& grey, int threshold, std::vector<TextLine>& lines);

}  // namespace windrow::formats
