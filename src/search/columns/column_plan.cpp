#include "search/columns/column_plan.h"

#include <algorithm>

#include "search/columns/columns.h"
#include "search/mining/profile.h"

namespace windrow::search {

Plan plan_column_test(const index::Index& index, const ColumnTest& test, const Check& check) {
    const bool is_profile = find_column_field(index.schema(), test.field)->maker == profile_maker;
    Hits passing;
    const auto known = std::make_shared<std::vector<index::RowSet>>(index.segment_count());
    uint64_t known_items = 0;
    if (const index::SideColumn* column = index.side_column(index::column_name(test.field))) {
        uint16_t steps = 0;
        const auto judge = [&](const index::ColumnValues& values) -> std::optional<int64_t> {
            if (steps++ == 0) check();
            const bool passes = std::ranges::any_of(values, test.passes);
            return passes || is_profile ? std::optional<int64_t>(passes) : std::nullopt;
        };
        scan_column(index, *column, judge, [&](RowRef item, int64_t passes) {
            if (passes != 0) passing.push_back({item});
            (*known)[item.segment].insert(item.row);
            ++known_items;
        });
    }
    if (!is_profile || known_items == index.live_items()) return Plan::of(std::move(passing));

    // An item that the column lacks is read when the rest of the query has matched it.
    return {.kind = Plan::Kind::test,
            .test = [&index, &test, &check, known, stored = std::move(passing)](RowRef row) {
                if ((*known)[row.segment].contains(row.row)) return contains(stored, row);
                if (index.is_removed(row) || index.is_text_chunk(row)) return false;
                check();
                return std::ranges::any_of(take_profile(index, row).values_of(test.field), test.passes);
            }};
}

}  // namespace windrow::search
