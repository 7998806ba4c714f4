#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/ole/word_file.h"

// The strings that a Word document keeps outside its text.
namespace windrow::formats::ole {

/// The authors of changes and comments, the template, the sources of a mail merge, linked files, the places
/// where it was saved, and its variables, a line each. `code_page` is for the versions before Word 97.
std::string table_text(const WordFile& file, unsigned code_page);

struct FormField {
    /// What it tells the person who fills it in, a line each.
    std::string help;
    /// Those of a drop-down.
    std::vector<std::string> entries;
    size_t chosen = 0;
};

/// From a field's record in the data stream. Empty for other kinds of field.
FormField read_form_field(std::string_view record);

}  // namespace windrow::formats::ole
