#include "review/tags/related_items.h"

#include <algorithm>
#include <set>

#include "search/relations/copies.h"
#include "search/relations/families.h"

namespace windrow::review {
namespace {

std::vector<RowRef> list_families(const index::Index& index, const std::vector<RowRef>& items) {
    search::Hits hits(items.size());
    std::ranges::transform(items, hits.begin(), [](RowRef item) { return search::Hit{item}; });
    const search::Families families(index, hits);
    std::vector<RowRef> members;
    members.reserve(families.member_count());
    for (size_t family = 0; family < families.size(); ++family)
        std::ranges::copy(families.members(family), std::back_inserter(members));
    return members;
}

std::vector<RowRef> list_copies(const index::Index& index, const std::vector<RowRef>& items) {
    const search::Copies copies(index);
    std::vector<RowRef> all;
    std::set<RowRef> listed;
    for (const RowRef item : items) {
        if (!copies.may_have_copies(item)) {
            all.push_back(item);
        } else if (!listed.contains(item)) {
            for (const RowRef copy : copies.identical(item)) listed.insert(copy);
        }
    }
    all.insert(all.end(), listed.begin(), listed.end());
    return all;
}

}  // namespace

std::vector<RowRef> rows_of(const search::Hits& hits) {
    std::vector<RowRef> rows(hits.size());
    std::ranges::transform(hits, rows.begin(), &search::Hit::item);
    return rows;
}

std::vector<RowRef> add_relatives(const index::Index& index, std::vector<RowRef> items, Relatives wanted) {
    if (wanted.families) items = list_families(index, items);
    if (wanted.copies) items = list_copies(index, items);
    if (wanted.families || wanted.copies) std::ranges::sort(items);
    return items;
}

}  // namespace windrow::review
