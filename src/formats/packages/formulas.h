#pragma once

#include <string_view>

#include "base/bytes.h"
#include "formats/sdk/prose.h"

// A spreadsheet's formulas are mostly references. The strings in them are someone's words, and need not show
// in any cell. Each string is written once, at the end of the text.
namespace windrow::formats {

/// For a formula as text, in Excel's syntax or OpenDocument's.
void write_formula_strings(std::string_view formula, Prose& prose);
/// Takes a formula in the tokens of xlsb from the record. Throws DamageError.
void write_formula_strings(ByteReader& record, Prose& prose);

}  // namespace windrow::formats
