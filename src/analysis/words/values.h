#pragma once

#include <string>
#include <string_view>

// Dates and numbers, as records spell them.
namespace windrow::analysis {

namespace styles {
constexpr std::string_view day_first = "day-first";
constexpr std::string_view month_first = "month-first";
constexpr std::string_view decimal_point = "decimal-point";
constexpr std::string_view decimal_comma = "decimal-comma";
/// For a number in a table that has both marks or may have either. No job file names it.
constexpr std::string_view either_mark = "either-mark";
}  // namespace styles

struct Reading {
    /// Empty if it cannot be read.
    std::string text = {};
    /// A style would settle it.
    bool is_ambiguous = false;
};

/// Gives ISO 8601, as exact as the text is: "2001", "2001-06", "2001-06-30" or "2001-06-30T12:00:00Z".
/// A time without a zone is in the local zone. A range gives its start.
Reading read_date(std::string_view text, std::string_view style = {});

/// Gives what std::from_chars reads, such as "-1234.5".
Reading read_number(std::string_view text, std::string_view style = {});

/// Whether it is a number such as "7.000" or "7,000", whose value depends on the style.
bool needs_number_style(std::string_view text);
/// '.' or ',' if the text is a number with a mark, and only that decimal mark fits it; else 0.
char evident_decimal_mark(std::string_view text);

}  // namespace windrow::analysis
