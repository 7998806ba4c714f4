#include "index/read/item_tree.h"

#include <algorithm>

#include "index/read/journal.h"

namespace windrow::index {

void for_each_item_in_order(const Index& index, const std::function<bool(RowRef, const Item&)>& take) {
    const std::function<bool(RowRef)> visit = [&](RowRef row) {
        const Item item = index.item(row);
        return take(row, item) && std::ranges::all_of(index.children(item), std::cref(visit));
    };
    for_each_source(index, [&](const SourceHistory& history) {
        const VersionState* current = history.current();
        return current == nullptr || visit(current->item());
    });
}

std::vector<Item> ancestors_of(const Item& item, const std::function<Item(const ItemId&)>& find) {
    std::vector<Item> ancestors;
    for (ItemId id = item.parent; id; id = ancestors.back().parent) ancestors.push_back(find(id));
    std::ranges::reverse(ancestors);
    return ancestors;
}

std::vector<Item> lineage_of(const Index& index, RowRef item) {
    Item own = index.item(item);
    std::vector<Item> lineage =
        ancestors_of(own, [&](const ItemId& id) { return index.item(index.require(id)); });
    lineage.push_back(std::move(own));
    return lineage;
}

}  // namespace windrow::index
