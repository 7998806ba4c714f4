#include "formats/sdk/document_dates.h"

#include <algorithm>
#include <array>

#include "base/ascii.h"
#include "base/local_zone.h"
#include "base/time.h"
#include "formats/sdk/timestamps.h"

namespace windrow::formats {
namespace {

/// Takes two digits, after one of `separators` if it is there. Empty if they do not follow.
std::string_view take_pair(std::string_view& text, std::string_view separators) {
    const size_t start = !text.empty() && separators.find(text[0]) != std::string_view::npos ? 1 : 0;
    const std::string_view pair = text.substr(start, 2);
    if (pair.size() < 2 || !is_digit(pair[0]) || !is_digit(pair[1])) return {};
    text.remove_prefix(start + 2);
    return pair;
}

int64_t value_of(std::string_view pair) {
    return pair.empty() ? 0 : (pair[0] - '0') * 10 + (pair[1] - '0');
}

}  // namespace

std::optional<int64_t> parse_document_date(std::string_view text) {
    constexpr std::array<std::string_view, 7> separators = {"", "", "-:/", "-:/", "T ", ":", ":"};
    if (text.starts_with("D:")) text.remove_prefix(2);
    std::string regular;
    for (const std::string_view separator : separators) {
        const std::string_view pair = take_pair(text, separator);
        if (pair.empty()) break;
        regular.append(separator.substr(0, 1)).append(pair);
    }
    const std::optional<Period> period = parse_period(regular);
    // A clock that was never set gives zeros, and the zone must not move a date out of range.
    if (!period || regular.starts_with("0") || regular.starts_with("9")) return std::nullopt;

    // A mere year, such as that of a song, may well be 1970 or 1980.
    if (regular.find('T') != std::string::npos && if_set(period->first) == 0) return std::nullopt;

    while (!text.empty() && (text[0] == '.' || is_digit(text[0]))) text.remove_prefix(1);
    if (text.empty() && regular.find('T') != std::string::npos) return local_zone().to_utc(period->first);
    const int sign = text.starts_with('-') ? -1 : 1;
    const int64_t hours = value_of(take_pair(text, "+-"));
    const int64_t minutes = value_of(take_pair(text, ":'"));
    return period->first - sign * (hours * 60 + minutes) * 60;
}

bool DocumentDates::add(Field field, std::optional<int64_t> date) {
    if (!date) return false;
    if (field == Field::document_created && !created_) created_ = date;
    if (field == Field::document_modified && !modified_) modified_ = date;
    if (!first_) first_ = date;
    latest_ = std::max(latest_, date);
    return true;
}

std::vector<FieldValue> DocumentDates::values(OwnDate own) const {
    std::vector<FieldValue> values;
    const auto add_value = [&](Field field, std::optional<int64_t> date) {
        if (date) values.push_back({field, format_utc(*date)});
    };
    add_value(Field::date, own == OwnDate::latest ? latest_ : created_ ? created_ : first_);
    add_value(Field::document_created, created_);
    add_value(Field::document_modified, modified_);
    return values;
}

}  // namespace windrow::formats
