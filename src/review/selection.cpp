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

std::vector<Selection::Fold> fold(
    const Copies& copies, const Families& families, bool unique, const Check& check = [] {}) {
    std::vector<Selection::Fold> folds(families.size());
    for (size_t family = 0; family < families.size(); ++family) folds[family] = {family, 0};
    if (!unique) return folds;

    const std::vector<std::pair<RowRef, size_t>> heads = list_heads(families);
    std::vector<bool> is_settled(families.size());
    for (const auto& [head, family] : heads) {
        if (is_settled[family]) continue;
        check();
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

/// The heads of the matches' families, of all in a container that matches, and of the copies of those.
std::set<RowRef> find_withheld_heads(const Index& index, const Copies& copies, const Hits& matches) {
    std::vector<RowRef> waiting;
    for (const auto& [head, family] : list_heads(Families(index, matches))) waiting.push_back(head);
    std::set<RowRef> heads;
    std::set<ItemId> holders;
    while (!waiting.empty()) {
        const RowRef next = waiting.back();
        waiting.pop_back();
        if (heads.contains(next)) continue;
        for (const RowRef row : copies.copies(next)) {
            heads.insert(row);
            const Item head = index.item(row);
            if (head.kind == Kind::container)
                std::ranges::copy(index.children(head), std::back_inserter(waiting));
            if (head.parent && !head.digests.sha256) holders.insert(head.parent);
        }
    }
    // A locked archive would carry them out in its own bytes.
    for (const ItemId& holder : holders)
        std::ranges::copy(copies.copies(index.require(holder)), std::inserter(heads, heads.end()));
    return heads;
}

}  // namespace

Fate fate_of_head(const Index& index, SplitSets& sets, const Item& head) {
    if (head.outcome.status == Status::known) return Fate::known;
    if (sets.is_later_volume(head)) return Fate::container;
    if (head.kind != Kind::container) return Fate::delivered;
    // One that gave up no bytes, such as a locked archive, is all there is to review of it.
    const std::vector<RowRef> inside = index.children(head);
    const bool is_unopened =
        inside.empty()
            ? head.children == 0 && is_trouble(head.outcome.status)
            : std::ranges::none_of(inside, [&](RowRef row) { return bool(index.item(row).digests.sha256); });
    return is_unopened && !sets.is_first_volume(head) ? Fate::delivered : Fate::container;
}

Hits fold_copies(const Index& index, Hits hits, const Check& check) {
    const Families families(index, hits, check);
    const std::vector<Selection::Fold> folds = fold(Copies(index), families, true, check);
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
    const std::set<RowRef> withheld_heads = find_withheld_heads(index, copies_, withheld);
    SplitSets sets(index);
    for (const auto& [head, family] : list_heads(families_)) {
        Fate& fate = fates_[family] = fate_of_head(index, sets, index.item(head));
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
