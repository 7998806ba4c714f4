#include "review/export/lineages.h"

#include <algorithm>
#include <tuple>

#include "index/read/item_tree.h"

namespace windrow::review {

const Item& Lineages::container(const ItemId& id) {
    constexpr size_t most_kept = 100'000;
    if (const auto known = containers_.find(id); known != containers_.end()) return known->second;
    if (containers_.size() == most_kept) containers_.clear();
    return containers_[id] = index_.item(index_.require(id));
}

std::vector<Item> Lineages::above(const Item& item) {
    return index::ancestors_of(item, [this](const ItemId& id) { return container(id); });
}

std::vector<size_t> Lineages::in_order(const Selection& selection, Fate fate) {
    std::vector<std::pair<RowRef, size_t>> heads;
    for (size_t family = 0; family < selection.families().size(); ++family) {
        if (selection.fate(family) == fate) heads.emplace_back(selection.families().head(family), family);
    }
    // In row order, the families of one container come together.
    std::ranges::sort(heads);

    std::vector<std::tuple<std::string, std::vector<uint64_t>, size_t>> places;
    for (const auto& [row, family] : heads) {
        const Item head = index_.item(row);
        std::vector<uint64_t> locators;
        for (const Item* item = &head; item->parent; item = &container(ItemId(item->parent)))
            locators.push_back(item->locator);
        std::ranges::reverse(locators);
        places.emplace_back(head.custodian + '\0' + head.source, std::move(locators), family);
    }
    std::ranges::sort(places);
    std::vector<size_t> families(places.size());
    std::ranges::transform(places, families.begin(),
                           [](const auto& place) { return std::get<size_t>(place); });
    return families;
}

}  // namespace windrow::review
