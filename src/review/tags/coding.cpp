#include "review/tags/coding.h"

#include <algorithm>

#include "base/checksum.h"
#include "index/tags/tags.h"

namespace windrow::review {
namespace {

std::vector<RowRef> rows_of(const std::vector<index::Spot>& spots) {
    std::vector<RowRef> rows(spots.size());
    std::ranges::transform(spots, rows.begin(), &index::Spot::item);
    return rows;
}

}  // namespace

Coding read_coding(const index::Index& index, std::string_view yes, std::string_view no,
                   const std::optional<search::Hits>& scope) {
    if (index::tag_key(yes) == index::tag_key(no)) throw UsageError("--yes and --no name the same tag");
    const std::shared_ptr<const index::Tags> tags = index.tags();
    std::vector labels = {tags->find(yes), tags->find(no)};
    std::erase(labels, nullptr);
    tags->prepare(labels);
    const std::vector<RowRef> with_yes = rows_of(tags->items_with(tags->find(yes)));
    const std::vector<RowRef> with_no = rows_of(tags->items_with(tags->find(no)));

    Coding coding;
    std::ranges::set_difference(with_yes, with_no, std::back_inserter(coding.yes));
    std::ranges::set_difference(with_no, with_yes, std::back_inserter(coding.no));
    std::ranges::set_intersection(with_yes, with_no, std::back_inserter(coding.both));

    auto next_yes = with_yes.begin();
    auto next_no = with_no.begin();
    const auto take = [&](RowRef item) {
        const auto is_next = [&](auto& next, const std::vector<RowRef>& rows) {
            while (next != rows.end() && *next < item) ++next;
            return next != rows.end() && *next == item;
        };
        if (is_next(next_yes, with_yes)) {
            ++coding.found;
        } else if (!is_next(next_no, with_no)) {
            coding.unreviewed.push_back(item);
        }
    };
    coding.unreviewed.reserve(scope ? scope->size() : index.live_rows());
    if (scope) {
        for (const search::Hit& hit : *scope) take(hit.item);
    } else {
        index.for_each_item(take);
    }
    return coding;
}

std::vector<RowRef> draw_items(const index::Index& index, const std::vector<RowRef>& items, size_t size,
                               uint64_t seed) {
    // A heap of the items with the lowest lots so far, the highest of them first.
    std::vector<std::pair<uint64_t, RowRef>> drawn;
    for (const RowRef item : items) {
        const uint64_t lot = hash64(index.id(item).bytes(), seed);
        if (drawn.size() == size) {
            if (size == 0 || lot >= drawn.front().first) continue;
            std::ranges::pop_heap(drawn);
            drawn.pop_back();
        }
        drawn.emplace_back(lot, item);
        std::ranges::push_heap(drawn);
    }
    std::ranges::sort_heap(drawn);
    std::vector<RowRef> rows(drawn.size());
    std::ranges::transform(drawn, rows.begin(), [](const auto& each) { return each.second; });
    return rows;
}

}  // namespace windrow::review
