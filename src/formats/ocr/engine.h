#pragma once

#include <string>
#include <vector>

#include "formats/ocr/blobs.h"

namespace windrow::formats {

struct RecognisedText {
    std::string text;
    std::vector<Rectangle> words;
    /// The bytes of all words but the shortest, which any smudge can pass for; of those that are likely; and
    /// of those that are sure.
    size_t size = 0;
    size_t likely_size = 0;
    size_t sure_size = 0;
};

// Tesseract, on dark text that is the right way up. It starts when first needed. These throw Trouble
// (pending) if a language is not installed.

/// Finds the columns and lines itself.
RecognisedText read_layout(Pix& page, const std::string& languages);
RecognisedText read_line(Pix& line, const std::string& languages);

}  // namespace windrow::formats
