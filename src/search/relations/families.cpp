#include "search/relations/families.h"

#include <endian.h>

#include <algorithm>
#include <optional>

#include "analysis/keys/hash_keys.h"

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

/// Calls `take(number, row)` for each live entry under the key of a head that passes the test. A key is
/// `key_of` an empty id, and then at least the start of the head's id.
template <class KeyOf, class Test, class Take>
void look_up(const index::Index& index, KeyOf key_of, const std::vector<Head>& heads, const Check& check,
             Test test, Take take) {
    // A look-up unpacks a block of several hundred entries, so many are slower than reading them all.
    constexpr size_t rows_in_a_look_up = 256;
    if (std::ranges::count_if(heads, test) * rows_in_a_look_up * index.segment_count() > index.live_rows()) {
        const std::string start = key_of(std::string_view());
        size_t steps = 0;
        const auto take_entry = [&](const std::string& key, RowRef row, const index::Posting&) {
            if (steps++ % 4096 == 0) check();
            const std::string_view known = std::string_view(key).substr(start.size(), sizeof(ItemId));
            ItemId lowest;
            std::ranges::copy(known, lowest.value.begin());
            auto head = std::ranges::lower_bound(heads, order_of(lowest), {},
                                                 [](const Head& each) { return order_of(each.id); });
            for (; head != heads.end() && head->id.bytes().starts_with(known); ++head)
                take(head - heads.begin(), row);
        };
        return index.for_each_entry(KeyRange::starting_with(start), take_entry);
    }
    for (size_t number = 0; number < heads.size(); ++number) {
        if (!test(heads[number])) continue;
        check();
        index.for_each_entry(
            KeyRange::exactly(key_of(heads[number].id.bytes())),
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
        index, [&](std::string_view id) { return analysis::id_key(index.schema(), id); }, heads, check,
        [](const Head& head) { return !head.row; },
        [&](size_t number, RowRef row) {
            if (!heads[number].row && index.id(row) == heads[number].id) heads[number].row = row;
        });
    std::vector<std::pair<size_t, RowRef>> others;
    look_up(
        index, [](std::string_view id) { return analysis::make_key(analysis::Space::family, id); }, heads,
        check, [](const Head&) { return true; },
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
