#include "review/reconciliation.h"

#include <algorithm>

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
    to_review += uint64_t{fate == Fate::delivered};
    in_trouble += uint64_t{is_trouble(item.outcome.status)};
}

Reconciliation reconcile(const index::Index& index, bool unique, const std::optional<search::Hits>& scope,
                         const std::function<void(RowRef, const Item&)>& also) {
    Reconciliation result;
    const auto add = [&](RowRef row, const Item& item, Fate fate) {
        result.by_custodian[item.custodian].add(item, fate);
        result.total.add(item, fate);
        also(row, item);
    };
    if (scope) {
        const Selection selection(index, *scope, unique);
        for (size_t family = 0; family < selection.families().size(); ++family) {
            for (const RowRef row : selection.families().members(family))
                add(row, index.item(row), selection.fate(family));
        }
        return result;
    }
    // The same as a selection of everything, but with memory only for the duplicates.
    const std::vector<ItemId> duplicates = unique ? list_duplicate_families(index) : std::vector<ItemId>();
    SplitSets sets(index);
    index.for_each_item([&](RowRef row) {
        const Item item = index.item(row);
        const Fate fate = item.family == item.id ? fate_of_head(index, sets, item) : Fate::delivered;
        add(row, item,
            fate == Fate::delivered && std::ranges::binary_search(duplicates, item.family) ? Fate::duplicate
                                                                                           : fate);
    });
    return result;
}

}  // namespace windrow::review
