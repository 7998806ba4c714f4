#pragma once

#include <string>
#include <string_view>

// The address index numbers the lines of an item's text, so a dump is stored one record a line. Two invisible
// characters keep that reversible, and a reader that ignores them still sees much the same text:
//
//     text between records, record_start, the record, record_end
namespace windrow::analysis {

namespace marks {
constexpr std::string_view record_start = "\u2063";
constexpr std::string_view record_end = "\u2063\n";
/// A line break that ends no record.
constexpr std::string_view inner_break = "\u2063 ";
/// The next byte was written with a backslash. A space stands for \n.
constexpr std::string_view escaped = "\u2064";
/// What lies between these is not in the file. It says in another form what the value before it holds.
constexpr std::string_view addition_start = "\u2064( ";
constexpr std::string_view addition_end = " \u2064)";
}  // namespace marks

/// Stored text with the lines that its file has, with escapes decoded, and with additions in brackets.
std::string without_marks(std::string_view text);

/// The record on a stored line, as its file has it. A marked line comes with its line end.
std::string record_on_line(std::string_view line);

}  // namespace windrow::analysis
