#include "review/withheld_attachments.h"

#include <vector>

#include "review/incidental.h"

namespace windrow::review {
namespace {

/// A message's pages only name its attachments, but a document's pages show what is embedded in it.
bool can_be_taken_out(const index::Index& index, const Item& item, const Item& parent) {
    return parent.kind == Kind::container ||
           (parent.kind == Kind::message && !is_inline_picture(index, item));
}

}  // namespace

WithheldAlone withhold_alone(const index::Index& index, const search::Copies& copies,
                             const search::Hits& items) {
    WithheldAlone withheld;
    std::set<RowRef> seen;
    std::vector<RowRef> waiting;
    const auto add = [&](RowRef row) {
        if (seen.insert(row).second) waiting.push_back(row);
    };
    for (const search::Hit& hit : items) add(hit.item);
    const std::set<RowRef> matched = seen;
    while (!waiting.empty()) {
        const RowRef row = waiting.back();
        waiting.pop_back();
        const Item item = index.item(row);
        if (item.family == item.id) {
            withheld.heads.push_back({row});
            continue;
        }
        withheld.attachments.insert(row);
        const RowRef parent = index.require(item.parent);
        if (!can_be_taken_out(index, item, index.item(parent))) add(parent);
        for (const RowRef child : index.children(item)) add(child);
        // A logo that merely lies inside a withheld attachment is no reason to withhold its copies.
        if (item.size == 0 ||
            (!matched.contains(row) && (is_like_a_signature(item) || is_inline_picture(index, item))))
            continue;
        for (const RowRef copy : copies.identical(row)) add(copy);
    }
    withheld.heads = search::gather(std::move(withheld.heads));
    return withheld;
}

}  // namespace windrow::review
