#include "formats/chats/date_order.h"

#include <algorithm>
#include <chrono>
#include <string>
#include <tuple>

#include "base/time.h"
#include "formats/chats/clock.h"

namespace windrow::formats::chats {
namespace {

constexpr auto orders = std::to_array({DateOrder::day_first, DateOrder::month_first, DateOrder::year_first});

/// As in "PHOTO-2019-06-20-16-00-15.jpg" and "IMG-20190620-WA0001.jpg".
bool names_file_of_day(std::string_view text, int64_t day) {
    std::string date = format_utc(day * seconds_per_day).substr(0, 10);
    if (text.find('-' + date + '-') != std::string_view::npos) return true;
    std::erase(date, '-');
    return text.find('-' + date + "-WA") != std::string_view::npos;
}

}  // namespace

std::string_view name_of(DateOrder order) {
    return order == DateOrder::day_first     ? "day-first"
           : order == DateOrder::month_first ? "month-first"
                                             : "year-first";
}

std::optional<int64_t> read_day(const std::array<int, 3>& numbers, DateOrder order) {
    auto [day, month, year] = numbers;
    if (order == DateOrder::month_first) std::swap(day, month);
    if (order == DateOrder::year_first) std::swap(day, year);
    if (year < 100) year += 2000;
    if (year < 1971 || month > 12 || day > 31) return std::nullopt;
    const std::chrono::year_month_day date = std::chrono::year(year) / month / day;
    if (!date.ok()) return std::nullopt;
    return std::chrono::sys_days(date).time_since_epoch().count();
}

void DateOrderFinder::add(const extract::WhatsAppLine& line) {
    const bool is_new = std::exchange(last_date_, line.date) != line.date;
    const bool may_name_file = line.text.find("-20") != std::string_view::npos;
    if (!is_new && !may_name_file) return;
    can_differ_ |= line.date[0] != line.date[1];
    has_dots_ |= line.date_separator == '.';
    looks_american_ |= line.has_12_hour_clock && line.date[2] < 100;
    for (const DateOrder order : orders) {
        Trial& trial = trials_.at(static_cast<size_t>(order));
        const std::optional<int64_t> day = read_day(line.date, order);
        trial.impossible += day ? 0 : 1;
        if (!day) continue;
        // A traveller's clock may step back over one midnight.
        trial.backward_steps += trial.first && *day < trial.last - 1 ? 1 : 0;
        trial.confirmations += may_name_file && names_file_of_day(line.text, *day) ? 1 : 0;
        trial.first = trial.first.value_or(*day);
        trial.last = *day;
    }
}

DateOrderFinder::Finding DateOrderFinder::finish() const {
    using enum DateOrder;
    const auto trial = [&](DateOrder order) { return trials_.at(static_cast<size_t>(order)); };
    const auto faults = [&](DateOrder order) {
        return std::tuple(trial(order).impossible, trial(order).confirmations == 0,
                          trial(order).backward_steps);
    };
    const auto span = [&](DateOrder order) { return trial(order).last - trial(order).first.value_or(0); };

    Finding best{faults(month_first) < faults(day_first) ? month_first : day_first, true};
    // No locale writes the month first with dots.
    if (faults(month_first) == faults(day_first) && can_differ_ && !has_dots_)
        best = {looks_american_ ? month_first : day_first, false};
    if (faults(year_first) < faults(best.order)) return {year_first, true};
    // A short year comes first in few locales. It shows when days in a row would else be years apart.
    constexpr int64_t much_shorter = 30;
    if (faults(year_first) == faults(best.order) && much_shorter * span(year_first) < span(best.order))
        return {year_first, false};
    return best;
}

}  // namespace windrow::formats::chats
