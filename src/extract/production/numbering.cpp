#include "extract/production/numbering.h"

#include <algorithm>

#include "model/bates.h"

namespace windrow::extract {

uint32_t count_numbers(std::string_view first, std::string_view last, uint64_t most) {
    const std::optional<BatesNumber> low = BatesNumber::parse(first);
    const std::optional<BatesNumber> high = BatesNumber::parse(last);
    if (!low || !high || !low->has_series_of(*high) || high->value < low->value ||
        high->value - low->value >= most)
        return 0;
    return static_cast<uint32_t>(high->value - low->value + 1);
}

void Numbering::add(const Row& row) {
    Range& range = ranges_.emplace_back();
    const std::optional<BatesNumber> number = BatesNumber::parse(row.first);
    if (!number) return;
    const std::string key = (to_lower(number->prefix) += '0') += to_lower(number->suffix);
    if (!series_.contains(key)) {
        // With so many series, the rows have names rather than numbers.
        if (series_.size() == no_series) return;
        series_.emplace(key, series_.size());
        examples_.emplace_back(row.first);
    }
    range.series = series_[key];
    range.first = number->value;
    range.may_be_one = row.last.empty();
    range.count = std::max(
        range.may_be_one ? static_cast<uint32_t>(row.pages) : count_numbers(row.first, row.last), 1U);
    range.count_in_family = count_numbers(row.first, row.last_of_family, UINT32_MAX);
}

void Numbering::sort() {
    for (uint32_t row = 0; row < ranges_.size(); ++row) {
        if (ranges_[row].series != no_series) order_.push_back(row);
    }
    const auto place = [&](uint32_t row) { return std::tuple(ranges_[row].series, ranges_[row].first, row); };
    if (!std::ranges::is_sorted(order_, {}, place)) std::ranges::sort(order_, {}, place);
}

bool Numbering::precedes(uint32_t row, uint32_t other) const {
    return ranges_[row].series == ranges_[other].series && ranges_[row].first < ranges_[other].first;
}

void Numbering::for_each_in_family_range(const std::function<void(uint32_t, uint32_t)>& take) const {
    if (order_.empty()) return;
    uint32_t head = order_.front();
    for (const uint32_t row : order_) {
        if (precedes(head, row) && ranges_[row].first < ranges_[head].first + ranges_[head].count_in_family) {
            take(row, head);
        } else {
            head = row;
        }
    }
}

void Numbering::report(Findings& findings) const {
    // The row whose numbers reach furthest so far.
    const Range* before = nullptr;
    for (const uint32_t row : order_) {
        const Range& range = ranges_[row];
        const auto add = [&](Findings::Kind kind, uint64_t first, uint64_t end) {
            const BatesNumber series = BatesNumber::parse(examples_[range.series]).value_or(BatesNumber());
            findings.add(kind, series.with(first) + (end - first > 1 ? " to " + series.with(end - 1) : ""));
        };
        if (before == nullptr || before->series != range.series) {
            before = &range;
            continue;
        }
        uint64_t next = before->first + before->count;
        if (before->may_be_one && range.first < next) next = before->first + 1;
        const uint64_t end = range.first + range.count;
        if (range.first > next) add(Findings::Kind::gap, next, range.first);
        if (range.first < next) add(Findings::Kind::overlap, range.first, std::min(next, end));
        if (end >= next) before = &range;
    }
}

}  // namespace windrow::extract
