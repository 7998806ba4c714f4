#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "base/parsing.h"

// Spreadsheet numbers as a person would type them, and as their cells show them.
namespace windrow::formats {

class NumberCode;

/// The serial number of 1 January 10000 in the 1904 system, which gets there first.
constexpr double end_of_dates = 2'957'003;

/// The serial number of 1 January 1970. The 1900 system counts a 29 February 1900, which never was.
constexpr int64_t days_before_1970(double serial, bool counts_from_1904) {
    return counts_from_1904 ? 24107 : serial < 60 ? 25568 : 25569;
}

/// What matters to a search in one of Excel's number formats.
struct NumberStyle {
    enum class Form : uint8_t { plain, percentage, date, time };

    Form form = Form::plain;
    /// Null if numbers are shown as typed.
    std::shared_ptr<const NumberCode> code = {};

    static const NumberStyle& built_in(uint32_t id);
    static NumberStyle from_code(std::string_view code);
};

/// With the 15 digits that a spreadsheet keeps, and no exponent for everyday sizes.
std::string format_number(double value);
/// As its cell shows it and then, if that differs, a tab and as typed. Dates are typed as in ISO 8601.
std::string format_number(double value, const NumberStyle& style, bool counts_from_1904);
/// A number as XML stores it loses its binary noise. Other text is unchanged.
std::string tidy_number(std::string_view stored);

}  // namespace windrow::formats
