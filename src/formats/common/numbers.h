#pragma once

#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>

// Spreadsheet numbers as a person would type them.
namespace windrow {

/// The number that the text starts with, or 0.
template <class Number>
Number number_in(std::string_view text) {
    Number number{};
    std::from_chars(text.data(), text.data() + text.size(), number);
    return number;
}

/// What matters to a search in one of Excel's number formats.
struct NumberStyle {
    enum class Form : uint8_t { plain, percentage, date, time };

    Form form = Form::plain;
    /// Leading zeros make it this wide, as in a postal code.
    uint8_t digits = 0;

    static NumberStyle built_in(uint32_t id);
    static NumberStyle from_code(std::string_view code);
};

/// With the 15 digits that a spreadsheet keeps, and no exponent for everyday sizes.
std::string format_number(double value);
/// Dates are written as in ISO 8601.
std::string format_number(double value, NumberStyle style, bool counts_from_1904);
/// A number as XML stores it loses its binary noise. Other text is unchanged.
std::string tidy_number(std::string_view stored);

}  // namespace windrow
