#include "formats/common/numbers.h"

#include <array>
#include <cmath>

#include "base/ascii.h"
#include "base/time.h"

namespace windrow {
namespace {

constexpr int64_t day = 86400;
/// The serial number of 1 January 10000.
constexpr double end_of_dates = 2'958'466;

std::string format_date(double serial, bool counts_from_1904) {
    // The 1900 system counts a 29 February 1900, which never was.
    const int64_t days_before_1970 = counts_from_1904 ? 24107 : serial < 60 ? 25568 : 25569;
    const int64_t seconds = std::llround(serial * day);
    const std::string utc = format_utc(seconds - days_before_1970 * day);
    const std::string date = utc.substr(0, 10);
    const std::string time = utc.substr(11, seconds % 60 == 0 ? 5 : 8);
    return serial < 1 ? time : seconds % day == 0 ? date : date + ' ' + time;
}

}  // namespace

NumberStyle NumberStyle::built_in(uint32_t id) {
    if (id == 9 || id == 10) return {Form::percentage};
    if ((id >= 18 && id <= 21) || (id >= 45 && id <= 47)) return {Form::time};
    const bool is_east_asian_date = (id >= 27 && id <= 36) || (id >= 50 && id <= 58);
    return {(id >= 14 && id <= 22) || is_east_asian_date ? Form::date : Form::plain};
}

NumberStyle NumberStyle::from_code(std::string_view code) {
    constexpr size_t widest = 20;
    if (code.size() <= widest && code.find_first_not_of('0') == std::string_view::npos)
        return {Form::plain, static_cast<uint8_t>(code.size())};
    NumberStyle style;
    for (size_t at = 0; at < code.size() && code[at] != ';'; ++at) {
        switch (const char c = to_lower(code[at])) {
            case '"':
            case '[': at = std::min(code.find(c == '"' ? '"' : ']', at + 1), code.size()); break;
            case '\\':
            case '_':
            case '*': ++at; break;
            case '%': return {Form::percentage};
            case 'd':
            case 'y': return {Form::date};
            case 'h':
            case 'm':
            case 's': style.form = Form::time; break;
            default: break;
        }
    }
    return style;
}

std::string format_number(double value) {
    std::array<char, 40> text;
    char* const end = text.data() + text.size();
    const double size = std::abs(value);
    std::to_chars_result written = std::to_chars(text.data(), end, value, std::chars_format::general, 15);
    if ((size >= 1e15 && size < 1e21) || (size >= 1e-10 && size < 1e-4)) {
        const auto rounded = number_in<double>({text.data(), written.ptr});
        written = std::to_chars(text.data(), end, rounded, std::chars_format::fixed);
    }
    return {text.data(), written.ptr};
}

std::string format_number(double value, NumberStyle style, bool counts_from_1904) {
    using enum NumberStyle::Form;
    if (style.form == percentage) return format_number(value * 100) + '%';
    const double end = style.form == date ? end_of_dates - 1463 : style.form == time ? 1 : 0;
    if (value >= 0 && value < end) return format_date(value, counts_from_1904);
    std::string text = format_number(value);
    if (text.size() < style.digits && value >= 0) text.insert(0, style.digits - text.size(), '0');
    return text;
}

std::string tidy_number(std::string_view stored) {
    double value = 0;
    const char* const end = stored.data() + stored.size();
    const std::from_chars_result read = std::from_chars(stored.data(), end, value);
    const bool is_noisy = stored.size() > 15 && stored.find('.') != std::string_view::npos;
    return is_noisy && read.ptr == end && read.ec == std::errc() ? format_number(value) : std::string(stored);
}

}  // namespace windrow
