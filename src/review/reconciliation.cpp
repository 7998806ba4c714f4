#include "review/reconciliation.h"

#include <algorithm>

#include "review/incidental.h"

namespace windrow::review {
namespace {

std::vector<ItemId> list_duplicate_families(const index::Index& index) {
    const search::Copies copies(index);
    std::vector<ItemId> families;
    index.for_each_item([&](RowRef row) {
        const ItemId id = index.id(row);
        if (index.family(row) == id && copies.copies(row).front() != row) families.push_back(id);
    });
    std::ranges::sort(families);
    return families;
}

}  // namespace

void Account::add(const Item& item, Fate fate) {
    files += uint64_t{!item.parent};
    items += 1;
    containers += uint64_t{fate == Fate::container};
    known += uint64_t{fate == Fate::known};
    duplicates += uint64_t{fate == Fate::duplicate};
    inline_pictures += uint64_t{fate == Fate::inline_picture};
    to_review += uint64_t{fate == Fate::delivered};
    in_trouble += uint64_t{is_trouble(item.outcome.status)};
}

Reconciliation reconcile(const index::Index& index, const Criteria& criteria,
                         const std::optional<search::Hits>& scope,
                         const std::function<void(const Item&)>& also) {
    Reconciliation result;
    const auto add = [&](const Item& item, Fate fate) {
        result.by_custodian[item.custodian].add(item, fate);
        result.total.add(item, fate);
        also(item);
    };
    if (scope) {
        const Selection selection(index, *scope, criteria.unique, criteria.omits_inline_pictures());
        for (size_t family = 0; family < selection.families().size(); ++family) {
            for (const RowRef row : selection.families().members(family))
                add(index.item(row), selection.fate(family, row));
        }
        return result;
    }
    // The same as a selection of everything, but with memory only for the duplicates.
    const std::vector<ItemId> duplicates =
        criteria.unique ? list_duplicate_families(index) : std::vector<ItemId>();
    SplitSets sets(index);
    index.for_each_item([&](RowRef row) {
        const Item item = index.item(row);
        Fate fate = item.family == item.id ? fate_of_head(index, sets, item) : Fate::delivered;
        if (fate == Fate::delivered && std::ranges::binary_search(duplicates, item.family))
            fate = Fate::duplicate;
        if (fate == Fate::delivered && criteria.omits_inline_pictures() && is_shown_by_parent(index, item))
            fate = Fate::inline_picture;
        add(item, fate);
    });
    return result;
}

}  // namespace windrow::review
