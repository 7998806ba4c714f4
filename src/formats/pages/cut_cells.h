#pragma once

#include <string_view>

#include "formats/pdf/document.h"

namespace windrow::formats {

/// Whether the pages of a spreadsheet show the words of its cells. Only words of ASCII letters count, as
/// numbers, dates and other scripts may be printed differently from their text.
bool shows_all_words(PdfDocument& pdf, std::string_view cells);

}  // namespace windrow::formats
