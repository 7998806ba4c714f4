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
    const Families families(index, hits, check);
    const std::vector<Fold> folds = fold_families(Copies(index), families, true, check);
    size_t kept = 0;
    for (size_t place = 0; place < hits.size(); ++place) {
        if (folds[families.of_item(place)].place == 0) hits[kept++] = hits[place];
    }
    hits.resize(kept);
    return hits;
}

}  // namespace windrow::search
