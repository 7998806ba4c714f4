#pragma once

#include <cstdint>
#include <map>
#include <string_view>

#include "formats/ole/word_text.h"

namespace windrow::ole {

/// Applies a list of Word's property modifiers. `is_old` is for Word 6 and 95.
void apply_modifiers(std::string_view modifiers, bool is_old, Marks& marks);
/// Applies one modifier that has a one-byte code.
void apply_short_modifier(unsigned code, unsigned operand, Marks& marks);

/// The marks of each byte of the document stream: each entry holds from its offset to the next.
using MarkMap = std::map<uint64_t, Marks>;

/// Reads the pages of character formatting that `page_table` lists.
void read_marks(std::string_view document, std::string_view page_table, bool is_old, MarkMap& map);

}  // namespace windrow::ole
