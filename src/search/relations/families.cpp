#include "search/relations/families.h"

#include <endian.h>

#include <algorithm>
#include <optional>

namespace windrow::search {
namespace {

struct Head {
    ItemId id;
    std::optional<RowRef> row = {};
};

/// Sorts as the id does, without a call of memcmp.
std::pair<uint64_t, uint64_t> order_of(const ItemId& id) {
    const char* bytes = id.bytes().data();
    return {be64toh(load<uint64_t>(bytes)), be64toh(load<uint64_t>(bytes + sizeof(uint64_t)))};
}

/// Calls `take(number, row)` for each live entry under the id of a head that passes the test.
template <class Test, class Take>
void look_up(const index::Index& index, analysis::Space space, const std::vector<Head>& heads,
             const Check& check, Test test, Take take) {
    // A look-up unpacks a block of several hundred entries, so many are slower than reading them all.
    constexpr size_t rows_in_a_look_up = 256;
    if (std::ranges::count_if(heads, test) * rows_in_a_look_up * index.segment_count() > index.live_rows()) {
        size_t steps = 0;
        index.for_each_entry(KeyRange::starting_with(analysis::make_key(space)),
                             [&](const std::string& key, RowRef row, const index::Posting&) {
                                 if (steps++ % 4096 == 0) check();
                                 const auto id = load<ItemId>(key.data() + 1);
                                 const auto head = std::ranges::lower_bound(
                                     heads, order_of(id), {},
                                     [](const Head& each) { return order_of(each.id); });
                                 if (head != heads.end() && head->id == id) take(head - heads.begin(), row);
                             });
        return;
    }
    for (size_t number = 0; number < heads.size(); ++number) {
        if (!test(heads[number])) continue;
        check();
        index.for_each_entry(
            KeyRange::exactly(analysis::make_key(space, heads[number].id.bytes())),
            [&](const std::string&, RowRef row, const index::Posting&) { take(number, row); });
    }
}

}  // namespace

Families::Families(const index::Index& index, const Hits& items, const Check& check)
    : of_items_(items.size()) {
    std::vector<std::pair<Head, size_t>> found(items.size());
    for (size_t place = 0; place < items.size(); ++place) {
        if (place % 4096 == 0) check();
        const RowRef row = items[place].item;
        found[place] = {{index.family(row)}, place};
        if (found[place].first.id == index.id(row)) found[place].first.row = row;
    }
    std::ranges::sort(found, {}, [](const auto& entry) { return order_of(entry.first.id); });
    std::vector<Head> heads;
    for (const auto& [head, place] : found) {
        if (heads.empty() || heads.back().id != head.id) heads.push_back(head);
        if (head.row) heads.back().row = head.row;
        of_items_[place] = heads.size() - 1;
    }
    found = {};

    look_up(
        index, analysis::Space::id, heads, check, [](const Head& head) { return !head.row; },
        [&](size_t number, RowRef row) { heads[number].row = row; });
    std::vector<std::pair<size_t, RowRef>> others;
    look_up(
        index, analysis::Space::family, heads, check, [](const Head&) { return true; },
        [&](size_t number, RowRef row) { others.emplace_back(number, row); });
    std::ranges::sort(others);

    auto other = others.begin();
    for (size_t number = 0; number < heads.size(); ++number) {
        const Head& head = heads[number];
        starts_.push_back(members_.size());
        members_.push_back(head.row ? *head.row : index.require(head.id));
        for (; other != others.end() && other->first == number; ++other) members_.push_back(other->second);
    }
    starts_.push_back(members_.size());
}

}  // namespace windrow::search
