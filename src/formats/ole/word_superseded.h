#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "formats/ole/word_file.h"

namespace windrow::formats::ole {

/// A range of the document stream that holds text.
struct Piece {
    uint64_t begin;
    uint64_t end;
    bool is_wide;
};

/// A fast save leaves deleted text where it was, between the pieces that are still in use. This gives it
/// under the mark for deleted text, with the rest of its paragraph around it.
std::string superseded_text(const WordFile& file, std::vector<Piece> pieces, unsigned code_page);

}  // namespace windrow::formats::ole
