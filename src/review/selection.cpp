#include "review/selection.h"

#include <algorithm>
#include <map>
#include <set>

#include "extract/production/produced_document.h"
#include "review/incidental.h"

namespace windrow::review {

Fate fate_of_head(const index::Index& index, SplitSets& sets, const Item& head) {
    if (head.outcome.status == Status::known) return Fate::known;
    if (sets.is_later_volume(head) || head.type == extract::types::load_file) return Fate::container;
    if (head.kind != Kind::container) return Fate::delivered;
    // One that gave up no bytes, such as a locked archive, is all there is to review of it.
    const std::vector<RowRef> inside = index.children(head);
    const bool is_unopened =
        inside.empty()
            ? head.children == 0 && is_trouble(head.outcome.status)
            : std::ranges::none_of(inside, [&](RowRef row) { return bool(index.item(row).digests.sha256); });
    return is_unopened && !sets.is_first_volume(head) ? Fate::delivered : Fate::container;
}

Selection::Selection(const index::Index& index, const search::Hits& hits, bool unique,
                     bool omits_inline_pictures)
    : families_(index, hits),
      copies_(index),
      folds_(search::fold_families(copies_, families_, unique)),
      fates_(families_.size()),
      inclusive_(index,
                 [this](RowRef head) { return std::ranges::binary_search(heads_that_go_out_, head); }) {
    SplitSets sets(index);
    for (const auto& [head, family] : search::list_heads(families_)) {
        const Fate fate = fate_of_head(index, sets, index.item(head));
        fates_[family] = fate == Fate::delivered && kept(family) != family ? Fate::duplicate : fate;
    }
    if (omits_inline_pictures) find_inline_pictures(index);
}

void Selection::find_inline_pictures(const index::Index& index) {
    for (const auto& [head, family] : search::list_heads(families_)) {
        for (const RowRef member : families_.members(family).subspan(1)) {
            if (is_shown_by_parent(index, index.item(member))) inside_parents_.push_back(member);
        }
    }
    std::ranges::sort(inside_parents_);
}

Selection::Selection(Selector& selector, const search::Hits& hits, const Criteria& criteria,
                     const History& history)
    : Selection(selector.index(), hits, criteria.unique, criteria.omits_inline_pictures()) {
    const Screening& screening = screening_.emplace(selector, criteria, history, families_, copies_);
    for (const auto& [head, family] : search::list_heads(families_)) {
        Fate& fate = fates_[family];
        if (fate != Fate::delivered) continue;
        const std::span<const RowRef> members = families_.members(family);
        const Reasons reasons = screening.reasons(members);
        if ((reasons & reason::privileged) != 0) {
            fate = Fate::withheld;
        } else if ((reasons & reason::copy) != 0) {
            fate = Fate::withheld_copy;
        } else if (!history.empty() && history.has_delivered(screening.describe(members), criteria.unique)) {
            fate = Fate::delivered_earlier;
        } else if (reasons != 0) {
            fate = Fate::unscreened;
        }
        if (fate == Fate::delivered || fate == Fate::delivered_earlier) heads_that_go_out_.push_back(head);
    }
    account_for_withheld_attachments(selector.index());
    if (!criteria.inclusive_only) return;
    for (const auto& [head, family] : search::list_heads(families_)) {
        if (fates_[family] == Fate::delivered && !inclusive_.is_inclusive(head).value_or(true))
            fates_[family] = Fate::not_inclusive;
    }
}

void Selection::account_for_withheld_attachments(const index::Index& index) {
    const auto is_withheld = [&](RowRef row) { return !screening().lines_withholding(row).empty(); };
    std::set<RowRef> without_native;
    for (const auto& [head, family] : search::list_heads(families_)) {
        const std::span<const RowRef> members = families_.members(family);
        if (std::ranges::none_of(members, is_withheld)) continue;
        without_native.insert(members.begin(), members.end());
        for (const RowRef member : members.subspan(1)) {
            if (is_withheld(index.require(index.item(member).parent))) inside_withheld_.push_back(member);
        }
    }
    std::ranges::sort(inside_withheld_);
    // No native would stand for these pictures.
    std::erase_if(inside_parents_, [&](RowRef picture) { return without_native.contains(picture); });
}

Fate Selection::fate(size_t family, RowRef member) const {
    if (fate(family) != Fate::delivered) return fate(family);
    if (std::ranges::binary_search(inside_withheld_, member)) return Fate::withheld;
    return is_inside_parent(member) ? Fate::inline_picture : Fate::delivered;
}

std::vector<RowRef> Selection::documents(size_t family) const {
    const std::span<const RowRef> members = families_.members(family);
    std::vector<RowRef> rows(members.begin(), members.end());
    std::erase_if(rows, [&](RowRef member) {
        return is_inside_parent(member) || std::ranges::binary_search(inside_withheld_, member);
    });
    return rows;
}

Selection::Count Selection::count(Fate fate) const {
    Count count;
    for (size_t family = 0; family < fates_.size(); ++family) {
        count.families += uint64_t{fates_[family] == fate};
        for (const RowRef member : families_.members(family))
            count.documents += uint64_t{this->fate(family, member) == fate};
    }
    return count;
}

std::vector<RowRef> in_tree_order(const index::Index& index, std::span<const RowRef> members) {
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

}  // namespace windrow::review
