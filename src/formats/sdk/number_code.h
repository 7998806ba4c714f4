#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace windrow::formats {

/// One of Excel's codes for the look of a number, such as `#,##0.00` or `m/d/yyyy`, as in ECMA-376, 18.8.31.
/// It shows numbers as Excel does in the United States, but without padding.
class NumberCode {
  public:
    enum class Kind : uint8_t {
        literal,
        general,
        /// One of `0`, `#` and `?`.
        digit,
        point,
        exponent,
        /// That of a fraction.
        slash,
        /// Not shown in a date, and plain letters in a number.
        era,
        // The rest are parts of a date or time.
        year,
        month,
        day,
        hour,
        minute,
        second,
        /// Hours, minutes or seconds in all.
        elapsed,
        half_day,
    };

    struct Token {
        Kind kind;
        /// As it stands in the code, without quotes or brackets.
        std::string text;
    };

    /// What lies between semicolons.
    struct Section {
        std::vector<Token> tokens;
        /// Such as `<=`. Empty if its place says which numbers it is for.
        std::string comparison;
        double bound = 0;
        /// The power of ten that percent signs and trailing commas multiply by.
        int scale = 0;
        bool groups_thousands = false;
        bool is_date = false;
    };

    explicit NumberCode(std::string_view code);

    /// Empty if the code shows nothing of it, or it is out of range.
    std::string show(double value, bool counts_from_1904) const;

  private:
    std::vector<Section> sections_;
};

}  // namespace windrow::formats
