#include "review/selection.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>

namespace windrow {
namespace {

/// In row order, in which the catalog is read from start to end.
std::vector<std::pair<RowRef, size_t>> list_heads(const Families& families) {
    std::vector<std::pair<RowRef, size_t>> heads(families.size());
    for (size_t family = 0; family < families.size(); ++family)
        heads[family] = {families.head(family), family};
    std::ranges::sort(heads);
    return heads;
}

std::vector<Selection::Fold> fold(const Copies& copies, const Families& families, bool unique) {
    std::vector<Selection::Fold> folds(families.size());
    for (size_t family = 0; family < families.size(); ++family) folds[family] = {family, 0};
    if (!unique) return folds;

    const std::vector<std::pair<RowRef, size_t>> heads = list_heads(families);
    std::vector<bool> is_settled(families.size());
    for (const auto& [head, family] : heads) {
        if (is_settled[family]) continue;
        Selection::Fold next{};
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

/// The heads of the families of some items, and of all copies of those.
std::set<RowRef> heads_with_copies(const Index& index, const Copies& copies, const Hits& items) {
    std::set<RowRef> heads;
    for (const auto& [head, family] : list_heads(Families(index, items))) {
        if (!heads.contains(head)) std::ranges::copy(copies.copies(head), std::inserter(heads, heads.end()));
    }
    return heads;
}

}  // namespace

Fate fate_of_head(const Item& head) {
    if (head.outcome.status == Status::known) return Fate::known;
    // One that gave up nothing, such as a locked archive, is all there is to review of it.
    const bool is_unopened = head.children == 0 && is_trouble(head.outcome.status);
    return head.kind == Kind::container && !is_unopened ? Fate::container : Fate::delivered;
}

Hits fold_copies(const Index& index, Hits hits) {
    const Families families(index, hits);
    const std::vector<Selection::Fold> folds = fold(Copies(index), families, true);
    size_t kept = 0;
    for (size_t place = 0; place < hits.size(); ++place) {
        if (folds[families.of_item(place)].place == 0) hits[kept++] = hits[place];
    }
    hits.resize(kept);
    return hits;
}

Selection::Selection(const Index& index, const Hits& hits, bool unique, const Hits& withheld,
                     const History& history)
    : families_(index, hits),
      copies_(index),
      folds_(fold(copies_, families_, unique)),
      fates_(families_.size()) {
    const std::set<RowRef> withheld_heads = heads_with_copies(index, copies_, withheld);
    for (const auto& [head, family] : list_heads(families_)) {
        Fate& fate = fates_[family] = fate_of_head(index.item(head));
        if (fate != Fate::delivered) continue;
        if (kept(family) != family) {
            fate = Fate::duplicate;
        } else if (withheld_heads.contains(head)) {
            fate = Fate::withheld;
        } else if (!history.empty() &&
                   history.holds(describe_family(index, copies_, families_.members(family)), unique)) {
            fate = Fate::held;
        }
    }
}

Selection::Count Selection::count(Fate fate) const {
    Count count;
    for (size_t family = 0; family < fates_.size(); ++family) {
        if (fates_[family] != fate) continue;
        count.families += 1;
        count.documents += families_.members(family).size();
    }
    return count;
}

std::vector<RowRef> in_tree_order(const Index& index, std::span<const RowRef> members) {
    if (members.size() <= 2) return {members.begin(), members.end()};
    std::map<ItemId, std::vector<std::pair<uint64_t, RowRef>>> children;
    for (const RowRef row : members.subspan(1)) {
        const Item item = index.item(row);
        children[item.parent].emplace_back(item.locator, row);
    }
    std::vector<RowRef> ordered;
    for (std::vector<RowRef> waiting = {members[0]}; !waiting.empty();) {
        ordered.push_back(waiting.back());
        waiting.pop_back();
        auto& inside = children[index.id(ordered.back())];
        std::ranges::sort(inside, std::greater());
        for (const auto& child : inside) waiting.push_back(child.second);
    }
    if (ordered.size() != members.size())
        throw DamageError(index.folder() + " is damaged: a member of a family lacks its parent");
    return ordered;
}

}  // namespace windrow
