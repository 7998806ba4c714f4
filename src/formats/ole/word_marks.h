#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string_view>

#include "formats/ole/word_text.h"

namespace windrow::formats::ole {

/// Calls `take` with the code of each modifier of Word 97, and up to four bytes of its operand.
void for_each_modifier(std::string_view modifiers, const std::function<void(uint16_t, uint32_t)>& take);
/// Applies a list of Word's property modifiers. `is_old` is for Word 6 and 95.
void apply_modifiers(std::string_view modifiers, bool is_old, Marks& marks);
/// Applies one modifier that has a one-byte code.
void apply_short_modifier(unsigned code, unsigned operand, Marks& marks);

/// The marks of each byte of the document stream: each entry holds from its offset to the next.
using MarkMap = std::map<uint64_t, Marks>;

/// Calls `take` with the bounds of each run in the pages of formatting that `page_table` lists, and with its
/// page from its format on, or nothing if it has none.
void for_each_run(std::string_view document, std::string_view page_table, bool is_old, size_t entry_size,
                  const std::function<void(uint32_t, uint32_t, std::string_view)>& take);
/// Reads the pages of character formatting that `page_table` lists.
void read_marks(std::string_view document, std::string_view page_table, bool is_old, MarkMap& map);

}  // namespace windrow::formats::ole
