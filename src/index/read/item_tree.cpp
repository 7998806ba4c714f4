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

}  // namespace windrow::index
