#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>

#include "formats/ole/word_file.h"

namespace windrow::formats::ole {

struct ParagraphMarks {
    uint16_t style = 0;
    bool in_table = false;
    bool ends_row = false;
    bool is_drop_cap = false;
    std::optional<uint16_t> list;
    std::optional<uint8_t> list_level;
    /// Before Word 97: the text around its automatic number, in the code page.
    std::string_view old_label;

    bool operator==(const ParagraphMarks&) const = default;
};

/// The formatting of a run of characters, a paragraph or a style, as far as it bears on the text.
struct Marks {
    enum Hiding : uint8_t { shown, hidden, as_style = 0x80, unlike_style };

    bool deleted = false;
    bool inserted = false;
    uint8_t hiding = as_style;
    /// It stands for an embedded object.
    bool object = false;
    /// The record at `data_offset` is a field's, and not a picture's.
    bool has_field_data = false;
    std::optional<uint32_t> data_offset;
    std::optional<uint16_t> font;
    /// The number of its character style, or 0.
    uint16_t style = 0;

    ParagraphMarks paragraph;

    bool operator==(const Marks&) const = default;
};

/// Applies a list of Word's property modifiers.
void apply_modifiers(std::string_view modifiers, const WordFile& file, Marks& marks);
/// Applies one modifier that has a one-byte code, as all have before Word 97.
void apply_short_modifier(unsigned code, uint32_t operand, Marks& marks);

/// The marks of each byte of the document stream: each entry holds from its offset to the next.
using MarkMap = std::map<uint64_t, Marks>;

/// These read the pages of formatting. `map` keeps what came before any damage.
void read_character_marks(const WordFile& file, MarkMap& map);
void read_paragraph_marks(const WordFile& file, MarkMap& map);

}  // namespace windrow::formats::ole
