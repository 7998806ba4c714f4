#include "search/relations/folding.h"

#include <algorithm>

namespace windrow::search {

std::vector<std::pair<RowRef, size_t>> list_heads(const Families& families) {
    std::vector<std::pair<RowRef, size_t>> heads(families.size());
    for (size_t family = 0; family < families.size(); ++family)
        heads[family] = {families.head(family), family};
    std::ranges::sort(heads);
    return heads;
}

std::vector<Fold> fold_families(const Copies& copies, const Families& families, bool unique,
                                const Check& check) {
    std::vector<Fold> folds(families.size());
    for (size_t family = 0; family < families.size(); ++family) folds[family] = {family, 0};
    if (!unique) return folds;

    const std::vector<std::pair<RowRef, size_t>> heads = list_heads(families);
    std::vector<bool> is_settled(families.size());
    for (const auto& [head, family] : heads) {
        if (is_settled[family]) continue;
        check();
        if (!copies.may_have_copies(head)) continue;
        Fold next{};
        for (const RowRef row : copies.copies(head)) {
            const auto copy = std::ranges::lower_bound(heads, std::pair(row, size_t{0}));
            if (copy == heads.end() || copy->first != row) continue;
            if (next.place == 0) next.kept = copy->second;
            folds[copy->second] = next;
            is_settled[copy->second] = true;
            ++next.place;
        }
    }
    return folds;
}

Hits fold_copies(const index::Index& index, Hits hits, const Check& check) {
    // Most hits head a family that has no copy, and need no look at its members.
    const Copies copies(index);
    Hits doubtful;
    for (size_t place = 0; place < hits.size(); ++place) {
        if (place % 256 == 0) check();
        const RowRef item = hits[place].item;
        if (index.family(item) != index.id(item) || copies.may_have_copies(item))
            doubtful.push_back(hits[place]);
    }
    const Families families(index, doubtful, check);
    const std::vector<Fold> folds = fold_families(copies, families, true, check);
    size_t next = 0;
    size_t kept = 0;
    for (const Hit& hit : hits) {
        const bool is_doubtful = next < doubtful.size() && doubtful[next].item == hit.item;
        if (!is_doubtful || folds[families.of_item(next++)].place == 0) hits[kept++] = hit;
    }
    hits.resize(kept);
    return hits;
}

}  // namespace windrow::search
