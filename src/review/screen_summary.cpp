#include "review/screen_summary.h"

#include <fmt/core.h>

#include "base/quantity.h"
#include "base/utf8.h"
#include "index/read/whole_text.h"

namespace windrow::review {

ScreenSummary::ScreenSummary(const index::Index& index, const Criteria& criteria,
                             const Screening& screening) {
    for (size_t at = 0; at < criteria.screen.size(); ++at)
        lines_.push_back({criteria.screen[at], screening.matches()[at].size()});
    for (const auto& [head, numbers] : screening.clawbacks())
        clawbacks_.push_back({*numbers, index::location_of(index.item(head))});
}

void ScreenSummary::warn() const {
    for (const auto& [line, matches] : lines_) {
        if (matches == 0)
            print_diagnostic(fmt::format("{}: nothing in the index matches `{}`", line.origin(), line.text));
    }
    for (const auto& [numbers, location] : clawbacks_)
        print_diagnostic(fmt::format("already delivered as {}, but withheld now: {}",
                                     describe_numbers(numbers), location));
}

std::vector<std::string> ScreenSummary::describe_lines() const {
    std::vector<std::string> text;
    if (!lines_.empty()) text.emplace_back("Items that each line of the screen matches:");
    for (size_t at = 0; at < lines_.size(); ++at) {
        const auto& [line, matches] = lines_[at];
        text.push_back(printable_line(
            fmt::format("{:>12}  #{} {} ({})", format_count(matches), at + 1, line.text, line.origin())));
    }
    return text;
}

void ScreenSummary::add_to(JsonWriter& json) const {
    json.key("screen").begin_array();
    for (const auto& [line, matches] : lines_) {
        json.begin_object().key("query").string(line.text).key("place").string(line.place);
        json.key("inherited").boolean(line.is_inherited).key("matches").number(matches).end_object();
    }
    json.end_array().key("already_delivered").begin_array();
    for (const auto& [numbers, location] : clawbacks_) {
        json.begin_object()
            .key("first")
            .string_or_null(numbers.first)
            .key("last")
            .string_or_null(numbers.last);
        json.key("id").string(numbers.family.id.hex()).end_object();
    }
    json.end_array();
}

std::string describe_numbers(const BatesRange& numbers) {
    if (numbers.first.empty()) return "ITEMID " + numbers.family.id.hex();
    return numbers.first == numbers.last ? numbers.first : numbers.first + " to " + numbers.last;
}

}  // namespace windrow::review
