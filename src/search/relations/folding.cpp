#include "search/relations/folding.h"

#include <algorithm>

namespace windrow::search {
namespace {

constexpr size_t no_set = SIZE_MAX;

}  // namespace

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

Folding::Folding(const index::Index& index, const Hits& hits, const Check& check) {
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
    std::vector<size_t> set_of_kept(families.size(), no_set);
    for (const Fold& each : folds) {
        if (each.place == 1) set_of_kept[each.kept] = sets_++;
    }
    for (size_t place = 0; place < doubtful.size(); ++place) {
        const Fold& each = folds[families.of_item(place)];
        if (set_of_kept[each.kept] == no_set) continue;
        contested_.push_back(doubtful[place]);
        folds_.push_back({set_of_kept[each.kept], each.place});
    }
}

void Folding::for_each_hit(const Hits& part, auto take) const {
    size_t next = 0;
    for (const Hit& hit : part) {
        while (next < contested_.size() && contested_[next].item < hit.item) ++next;
        take(hit, next < contested_.size() && contested_[next].item == hit.item ? &folds_[next] : nullptr);
    }
}

Folding Folding::restricted_to(const Hits& part) const {
    Folding smaller;
    std::vector<size_t> new_sets(sets_, no_set);
    for_each_hit(part, [&](const Hit& hit, const Fold* each) {
        if (each == nullptr) return;
        if (new_sets[each->kept] == no_set) new_sets[each->kept] = smaller.sets_++;
        smaller.contested_.push_back(hit);
        smaller.folds_.push_back({new_sets[each->kept], each->place});
    });
    return smaller;
}

Hits Folding::fold(Hits part) const {
    std::vector<size_t> earliest(sets_, SIZE_MAX);
    for_each_hit(part, [&](const Hit&, const Fold* each) {
        if (each != nullptr) earliest[each->kept] = std::min(earliest[each->kept], each->place);
    });
    size_t kept = 0;
    for_each_hit(part, [&](const Hit& hit, const Fold* each) {
        if (each == nullptr || each->place == earliest[each->kept]) part[kept++] = hit;
    });
    part.resize(kept);
    return part;
}

Hits fold_copies(const index::Index& index, Hits hits, const Check& check) {
    const Folding folding(index, hits, check);
    return folding.fold(std::move(hits));
}

}  // namespace windrow::search
