#include "search/timeline.h"

#include <algorithm>
#include <array>

#include "base/time.h"

namespace windrow::search {
namespace {

using namespace std::chrono;
using Days = std::map<sys_days, uint64_t>;

struct Unit {
    std::string_view name;
    /// 0 for a day.
    int months;

    /// The first day of the unit that lies `ahead` of the one that holds `day`.
    sys_days start(sys_days day, int ahead = 0) const {
        if (months == 0) return day + days(ahead);
        const year_month_day date(day);
        const int month = static_cast<int>(date.year()) * 12 + static_cast<int>(unsigned(date.month())) - 1;
        return (year(0) / January + std::chrono::months((month / months + ahead) * months)) / 1;
    }
};

constexpr std::array<Unit, 5> units = {
    {{"day", 0}, {"month", 1}, {"year", 12}, {"decade", 120}, {"century", 1200}}};
constexpr int most_bars = 160;
constexpr uint64_t items_for_each_stray = 40;

const Unit& finest_unit(sys_days first, sys_days last) {
    return *std::find_if(units.begin(), units.end() - 1,
                         [&](const Unit& unit) { return unit.start(first, most_bars) > last; });
}

/// The first day by which more than `count` items have gone by.
template <class Iterator>
sys_days day_after(Iterator day, uint64_t count) {
    for (; day->second <= count; ++day) count -= day->second;
    return day->first;
}

/// Its ends never lie outside the days that occur, so that choosing a bar can only narrow a search.
void write_bar(JsonWriter& json, const Days& counts, sys_days begin, sys_days end, bool is_stray) {
    const auto format_day = [](sys_days day) {
        return format_utc(sys_seconds(day).time_since_epoch().count()).substr(0, 10);
    };
    begin = std::max(begin, counts.begin()->first);
    end = std::min(end, counts.rbegin()->first + days(1));
    if (begin >= end) return;
    uint64_t count = 0;
    std::for_each(counts.lower_bound(begin), counts.lower_bound(end),
                  [&](const auto& day) { count += day.second; });
    json.begin_object().key("first").string(format_day(begin)).key("last").string(format_day(end - days(1)));
    json.key("count").number(count).key("stray").boolean(is_stray).end_object();
}

}  // namespace

std::optional<int64_t> date_in(const Meta& meta) {
    const auto field = std::ranges::find(meta, "date", &MetaField::name);
    const std::optional<Period> period =
        field == meta.end() ? std::nullopt : parse_period(field->values.at(0));
    return period ? std::optional(period->first) : std::nullopt;
}

void Timeline::add(std::optional<int64_t> date) {
    ++(date ? dated_ : undated_);
    if (!date) return;
    const sys_days day = floor<days>(sys_seconds(seconds(*date)));
    if (last_ == nullptr || last_->first != day) last_ = &*days_.try_emplace(day).first;
    ++last_->second;
}

void Timeline::write(JsonWriter& json) const {
    json.begin_object().key("undated").number(undated_).key("bars").begin_array();
    if (days_.empty()) {
        json.end_array().key("unit").string(units[0].name).end_object();
        return;
    }
    sys_days first = day_after(days_.begin(), dated_ / items_for_each_stray);
    sys_days last = day_after(days_.rbegin(), dated_ / items_for_each_stray);
    // Only those that lie well apart from the rest are strays.
    const days reach = (last - first) / 2 + days(7);
    first = days_.lower_bound(first - reach)->first;
    last = std::prev(days_.upper_bound(last + reach))->first;

    const Unit& unit = finest_unit(first, last);
    write_bar(json, days_, sys_days::min(), unit.start(first), true);
    for (sys_days day = unit.start(first); day <= last; day = unit.start(day, 1)) {
        write_bar(json, days_, day, unit.start(day, 1), false);
    }
    write_bar(json, days_, unit.start(last, 1), sys_days::max(), true);
    json.end_array().key("unit").string(unit.name).end_object();
}

}  // namespace windrow::search
