#pragma once

#include <TextOutputDev.h>

#include <string>
#include <vector>

namespace windrow::formats {

struct Box {
    double left = 0;
    double top = 0;
    double right = 0;
    double bottom = 0;
};

inline Box box_of(const TextWord& word) {
    Box box;
    word.getBBox(&box.left, &box.top, &box.right, &box.bottom);
    return box;
}

/// A line as Poppler finds it.
struct PrintedLine {
    /// In UTF-8 and in the order of reading, with marks around what runs from right to left.
    std::string text;
    /// The leftmost, which leads to the others. A word also ends where the font or the baseline changes.
    const TextWord* first_word = nullptr;
    /// One line end, or two after a paragraph.
    std::string ending = {};
};

}  // namespace windrow::formats
