#pragma once

#include <string>
#include <string_view>

namespace windrow::formats {

/// What the instruction of one of Word's fields adds to the text. Most, such as PAGE, add nothing.
struct FieldWords {
    /// Stands in the field's place if the field has no result: an equation, or the text under furigana.
    std::string shown = {};
    /// Belongs apart from the sentence: furigana, a button's caption, a path, an address or quoted words.
    std::string aside = {};
};

FieldWords words_of_field(std::string_view instruction);

}  // namespace windrow::formats
