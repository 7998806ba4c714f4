#include "formats/sdk/description.h"

#include <algorithm>
#include <array>

#include "base/ascii.h"
#include "base/local_zone.h"
#include "base/time.h"
#include "extract/charset/charset.h"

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

std::optional<int64_t> parse_date(std::string_view text) {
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

    while (!text.empty() && (text[0] == '.' || is_digit(text[0]))) text.remove_prefix(1);
    if (text.empty() && regular.find('T') != std::string::npos) return local_zone().to_utc(period->first);
    const int sign = text.starts_with('-') ? -1 : 1;
    const int64_t hours = value_of(take_pair(text, "+-"));
    const int64_t minutes = value_of(take_pair(text, ":'"));
    return period->first - sign * (hours * 60 + minutes) * 60;
}

}  // namespace

void Description::add(Field field, std::string_view text) {
    std::string spaced = extract::is_utf8(text) ? std::string(text) : extract::to_utf8(text);
    std::replace(spaced.begin(), spaced.end(), '\0', ' ');
    std::replace(spaced.begin(), spaced.end(), '\r', '\n');
    std::string clean(trim(spaced));
    if (clean.empty()) return;
    const bool is_new = seen_.insert(clean).second;
    if (field == Field::title && title_.empty()) {
        title_ = std::move(clean);
    } else if (field == Field::author) {
        if (seen_.insert('\0' + clean).second) authors_.push_back(std::move(clean));
    } else if (is_new) {
        body_.append(clean).append("\n");
    }
}

bool Description::add_date(std::string_view text, bool is_of_creation) {
    const std::optional<int64_t> date = parse_date(trim(text));
    if (date && (!date_ || (is_of_creation && !date_is_of_creation_))) {
        date_ = date;
        date_is_of_creation_ = is_of_creation;
    }
    return date.has_value();
}

void Description::write(Sink& sink) const {
    sink.value(Field::title, title_);
    for (const std::string& author : authors_) sink.value(Field::author, author);
    if (date_) sink.value(Field::date, format_utc(*date_));
    sink.value(Field::body, body_);
}

}  // namespace windrow::formats
