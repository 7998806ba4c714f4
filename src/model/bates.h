#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/ascii.h"
#include "base/parsing.h"

namespace windrow::inline model {

/// A document of a received production has this property for its own number, and again for each page's.
constexpr std::string_view bates_property = "bates";

/// A view of a number such as "ABC-000123" or "ABC000123_R", around its last digits.
struct BatesNumber {
    std::string_view prefix;
    uint64_t value = 0;
    size_t digits = 0;
    std::string_view suffix;

    static std::optional<BatesNumber> parse(std::string_view text) {
        constexpr size_t most_digits = 18;
        size_t end = text.size();
        while (end > 0 && !is_digit(text[end - 1])) --end;
        size_t start = end;
        while (start > 0 && is_digit(text[start - 1])) --start;
        if (start == end || end - start > most_digits) return std::nullopt;
        return BatesNumber{text.substr(0, start), number_in<uint64_t>(text.substr(start)), end - start,
                           text.substr(end)};
    }

    bool has_series_of(const BatesNumber& other) const {
        return equal_ignoring_case(prefix, other.prefix) && equal_ignoring_case(suffix, other.suffix);
    }

    /// Another number of the same series.
    std::string with(uint64_t other) const {
        const std::string number = std::to_string(other);
        return std::string(prefix)
            .append(digits - std::min(digits, number.size()), '0')
            .append(number)
            .append(suffix);
    }
};

}  // namespace windrow::inline model
