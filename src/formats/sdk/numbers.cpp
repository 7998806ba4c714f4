#include "formats/sdk/numbers.h"

#include <array>
#include <charconv>
#include <cmath>
#include <map>

#include "base/ascii.h"
#include "base/time.h"
#include "formats/sdk/number_code.h"

namespace windrow::formats {
namespace {

constexpr int64_t day = 86400;

std::string format_date(double serial, bool counts_from_1904) {
    const int64_t seconds = std::llround(serial * day);
    const std::string utc = format_utc(seconds - days_before_1970(serial, counts_from_1904) * day);
    const std::string date = utc.substr(0, 10);
    const std::string time = utc.substr(11, seconds % 60 == 0 ? 5 : 8);
    return serial < 1 ? time : seconds % day == 0 ? date : date + ' ' + time;
}

std::string as_typed(double value, NumberStyle::Form form, bool counts_from_1904) {
    using enum NumberStyle::Form;
    if (form == percentage) return format_number(value * 100) + '%';
    const double end = form == date ? end_of_dates : form == time ? 1 : 0;
    return value >= 0 && value < end ? format_date(value, counts_from_1904) : format_number(value);
}

NumberStyle::Form form_of(std::string_view code) {
    using enum NumberStyle::Form;
    NumberStyle::Form form = plain;
    bool has_digits = false;  // Letters after them are a unit, such as USD.
    for (size_t at = 0; at < code.size() && code[at] != ';'; ++at) {
        switch (const char c = to_lower(code[at])) {
            case '"':
            case '[': at = std::min(code.find(c == '"' ? '"' : ']', at + 1), code.size()); break;
            case '\\':
            case '_':
            case '*': ++at; break;
            case '%': return percentage;
            case '0':
            case '#': has_digits = true; break;
            case 'd':
            case 'y': return has_digits ? form : date;
            case 'h':
            case 'm':
            case 's': form = has_digits ? form : time; break;
            default: break;
        }
    }
    return form;
}

}  // namespace

const NumberStyle& NumberStyle::built_in(uint32_t id) {
    static const auto styles = [] {
        std::map<uint32_t, NumberStyle> table;
        const auto add = [&](uint32_t first, std::initializer_list<std::string_view> codes) {
            for (const std::string_view code : codes) table[first++] = from_code(code);
        };
        add(1, {"0", "0.00", "#,##0", "#,##0.00"});
        add(5, {"$#,##0;($#,##0)", "$#,##0;($#,##0)", "$#,##0.00;($#,##0.00)", "$#,##0.00;($#,##0.00)"});
        add(9, {"0%", "0.00%", "0.00E+00", "# ?/?", "# ?\?/??", "m/d/yyyy", "d-mmm-yy", "d-mmm", "mmm-yy"});
        add(18, {"h:mm AM/PM", "h:mm:ss AM/PM", "h:mm", "h:mm:ss", "m/d/yyyy h:mm"});
        add(37, {"#,##0;(#,##0)", "#,##0;(#,##0)", "#,##0.00;(#,##0.00)", "#,##0.00;(#,##0.00)"});
        add(41,
            {"#,##0;(#,##0);-", "$#,##0;$(#,##0);$-", "#,##0.00;(#,##0.00);-", "$#,##0.00;$(#,##0.00);$-"});
        add(45, {"mm:ss", "[h]:mm:ss", "mm:ss.0", "##0.0E+0"});
        // East Asian dates, whose codes depend on the locale.
        for (uint32_t date = 27; date <= 58; ++date) {
            if (date <= 36 || date >= 50) table[date] = {Form::date};
        }
        return table;
    }();
    static const NumberStyle general;
    const auto found = styles.find(id);
    return found != styles.end() ? found->second : general;
}

NumberStyle NumberStyle::from_code(std::string_view code) {
    // Some writers keep the German and French name of the general format, whose d would make it a date.
    if (equal_ignoring_case(code, "general") || equal_ignoring_case(code, "standard") || code == "@")
        return {};
    return {form_of(code), std::make_shared<NumberCode>(code)};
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

std::string format_number(double value, const NumberStyle& style, bool counts_from_1904) {
    std::string typed = as_typed(value, style.form, counts_from_1904);
    const std::string shown = style.code ? style.code->show(value, counts_from_1904) : "";
    if (shown.empty() || shown == typed) return typed;
    return shown + '\t' + typed;
}

std::string tidy_number(std::string_view stored) {
    double value = 0;
    const char* const end = stored.data() + stored.size();
    const std::from_chars_result read = std::from_chars(stored.data(), end, value);
    const bool is_noisy = stored.size() > 15 && stored.find('.') != std::string_view::npos;
    return is_noisy && read.ptr == end && read.ec == std::errc() ? format_number(value) : std::string(stored);
}

}  // namespace windrow::formats
