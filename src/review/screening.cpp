#include "review/screening.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>

#include "review/incidental.h"
#include "review/withheld_attachments.h"

namespace windrow::review {
namespace {

using reason::privileged;

template <class Map>
typename Map::mapped_type value_or_none(const Map& map, RowRef row) {
    const auto found = map.find(row);
    return found == map.end() ? typename Map::mapped_type() : found->second;
}

RowRef head_of(const index::Index& index, RowRef item) {
    const ItemId family = index.family(item);
    return family == index.id(item) ? item : index.require(family);
}

}  // namespace

Screening::Screening(Selector& selector, const Criteria& criteria, const History& history,
                     const search::Families& chosen, const search::Copies& copies)
    : index_(selector.index()),
      criteria_(criteria),
      history_(history),
      chosen_(chosen),
      copies_(copies),
      matches_(selector.screen_matches()) {
    for (size_t line = 0; line < matches_.size(); ++line) apply_line(line);
    hold_earlier();

    renew_releases();
    for (const search::Hit& named : search::find_ids(index_, criteria.release)) {
        for (const RowRef head : copies_.copies(head_of(index_, named.item))) released_[head] = reason::all;
    }
    hold_copies();
    if (criteria.releases_copies) {
        for (size_t family = 0; family < chosen.size(); ++family) {
            if (standing(chosen.head(family)) != reason::copy) continue;
            for (const RowRef head : copies_.copies(chosen.head(family))) released_[head] |= reason::copy;
        }
    }
    if (!history.empty()) find_clawbacks();
}

void Screening::apply_line(size_t line) {
    WithheldAlone alone;
    const bool spares_family = criteria_.screen[line].spares_family;
    if (spares_family) alone = withhold_alone(index_, copies_, matches_[line]);
    for (const RowRef attachment : alone.attachments) attachment_lines_[attachment].push_back(line);
    for (const RowRef head : find_heads(spares_family ? alone.heads : matches_[line])) {
        held_[head] |= reason::screen;
        family_lines_[head].push_back(line);
    }
}

/// The heads of the items' families, of all in a container among them, and of the copies of those.
std::set<RowRef> Screening::find_heads(const search::Hits& items) const {
    const search::Families families(index_, items);
    std::vector<RowRef> waiting(families.size());
    for (size_t family = 0; family < families.size(); ++family) waiting[family] = families.head(family);
    // The catalog is read fastest in row order.
    std::ranges::sort(waiting);
    std::set<RowRef> heads;
    std::set<ItemId> holders;
    while (!waiting.empty()) {
        const RowRef next = waiting.back();
        waiting.pop_back();
        if (heads.contains(next)) continue;
        for (const RowRef row : copies_.copies(next)) {
            heads.insert(row);
            const Item head = index_.item(row);
            if (head.kind == Kind::container)
                std::ranges::copy(index_.children(head), std::back_inserter(waiting));
            if (head.parent && !head.digests.sha256) holders.insert(head.parent);
        }
    }
    // A locked archive would carry them out in its own bytes.
    for (const ItemId& holder : holders)
        std::ranges::copy(copies_.copies(index_.require(holder)), std::inserter(heads, heads.end()));
    return heads;
}

search::Families Screening::families_held_for(Reasons wanted) const {
    search::Hits heads;
    for (const auto& [head, all] : held_) {
        if ((standing(head) & wanted) != 0) heads.push_back({head});
    }
    return {index_, heads};
}

Reasons Screening::standing(RowRef head) const {
    return value_or_none(held_, head) & ~value_or_none(released_, head);
}

/// A withheld family stays so, even if the screen no longer matches it or it has moved to another source.
void Screening::hold_earlier() {
    std::map<Hash<16>, Reasons> by_digest;
    std::map<Reasons, search::Hits> found;
    for (const auto& [family, original] : history_.screen().withheld) {
        // While the index has the original, hold_copies() judges its copies anew.
        if (original && index_.find(original)) continue;
        const Reasons why = original ? reason::copy : reason::withheld_earlier;
        if (const std::optional<RowRef> row = index_.find(family.id)) found[why].push_back({*row});
        by_digest[family.version] |= why;
        by_digest[family.key] |= why;
    }
    by_digest.erase(Hash<16>());
    for (size_t family = 0; !by_digest.empty() && family < chosen_.size(); ++family) {
        const RowRef head = chosen_.head(family);
        for (const Hash<16>& digest : {analysis::digest_of_bytes(index_.item(head)), copies_.key(head)}) {
            if (const auto known = by_digest.find(digest); known != by_digest.end())
                found[known->second].push_back({head});
        }
    }
    for (auto& [why, items] : found) {
        for (const RowRef head : find_heads(search::gather(std::move(items)))) held_[head] |= why;
    }
}

/// An earlier release stands, unless the family has changed or a line that was added since matches it.
void Screening::renew_releases() {
    if (history_.screen().released.empty()) return;
    search::HitsUnion added;
    for (size_t line = 0; line < matches_.size(); ++line) {
        if (!history_.precedes_releases(criteria_.screen[line])) added.add(matches_[line]);
    }
    const std::set<RowRef> caught_again = find_heads(added.take());
    for (const ScreenRecord::Released& release : history_.screen().released) {
        const std::optional<RowRef> row = index_.find(release.family.id);
        if (!row || caught_again.contains(*row)) continue;
        const FamilyRecord now =
            describe_family(index_, copies_, search::Families(index_, {{*row}}).members(0));
        if (now.version != release.family.version || now.natives > release.family.natives) continue;
        for (const RowRef head : copies_.copies(*row)) released_[head] |= release.reasons;
    }
}

void Screening::hold_copies() {
    const search::Families withheld = families_held_for(privileged);
    std::set<Hash<16>> seen;
    for (size_t family = 0; family < withheld.size(); ++family) {
        for (const RowRef row : withheld.members(family)) {
            const Item original = index_.item(row);
            const Hash<16> digest = copies_.digest(row);
            if (original.size == 0 || !digest || seen.contains(digest) || is_inline_picture(index_, original))
                continue;
            seen.insert(digest);
            for (const RowRef at : copies_.identical(row)) {
                const RowRef head = head_of(index_, at);
                if ((standing(head) & privileged) != 0 || !lines_withholding(at).empty()) continue;
                const Item copy = index_.item(at);
                if (head != at && (is_like_a_signature(copy) || is_inline_picture(index_, copy))) continue;
                held_[head] |= reason::copy;
                originals_[at] = original.id;
            }
        }
    }
}

void Screening::find_clawbacks() {
    search::Hits items;
    for (const auto& [head, reasons] : held_) {
        if (standing(head) != 0) items.push_back({head});
    }
    for (const auto& [attachment, lines] : attachment_lines_) items.push_back({attachment});
    const search::Families held(index_, search::gather(std::move(items)));
    // For a family that may still go out: how many of its natives may.
    std::map<RowRef, uint64_t> allowed;
    std::map<std::pair<ItemId, Hash<16>>, RowRef> by_version;
    std::map<Hash<16>, RowRef> by_key;
    for (size_t family = 0; family < held.size(); ++family) {
        const FamilyRecord record = describe(held.members(family));
        if (standing(held.head(family)) == 0) allowed[held.head(family)] = record.natives;
        by_version.emplace(std::pair(record.id, record.version), held.head(family));
        if (record.key) by_key.emplace(record.key, held.head(family));
    }
    for (const BatesRange& numbers : history_.numbers()) {
        const auto note = [&](RowRef head) {
            const auto most = allowed.find(head);
            if (most == allowed.end() || numbers.family.natives > most->second)
                clawbacks_.push_back({head, &numbers});
        };
        if (const auto same = by_version.find({numbers.family.id, numbers.family.version});
            same != by_version.end()) {
            note(same->second);
        } else if (const auto copy = by_key.find(numbers.family.key); copy != by_key.end()) {
            note(copy->second);
        }
    }
}

Reasons Screening::reasons(std::span<const RowRef> members) const {
    const RowRef head = members[0];
    const bool may_be_unscreened = !criteria_.screen.empty() && !criteria_.releases_unscreened &&
                                   (value_or_none(released_, head) & reason::unscreened) == 0;
    // A container is a document only if nothing in it could be read.
    const bool is_unscreened =
        may_be_unscreened &&
        (std::ranges::any_of(members, [&](RowRef row) { return is_trouble(index_.status(row)); }) ||
         index_.item(head).kind == Kind::container);
    return standing(head) | (is_unscreened ? reason::unscreened : 0);
}

std::vector<size_t> Screening::lines_holding(RowRef head) const {
    return value_or_none(family_lines_, head);
}

std::vector<size_t> Screening::lines_withholding(RowRef attachment) const {
    std::vector<size_t> lines = value_or_none(attachment_lines_, attachment);
    if (!lines.empty() && (value_or_none(released_, head_of(index_, attachment)) & reason::screen) != 0)
        lines.clear();
    return lines;
}

std::string Screening::basis_of(const std::vector<size_t>& lines) const {
    constexpr std::string_view usual = "Privileged";
    std::vector<std::string_view> grounds;
    for (const size_t line : lines) {
        const std::string& given = criteria_.screen[line].basis;
        const std::string_view basis = given.empty() ? usual : given;
        if (std::ranges::count(grounds, basis) == 0) grounds.push_back(basis);
    }
    return grounds.empty() ? std::string(usual) : fmt::to_string(fmt::join(grounds, "; "));
}

FamilyRecord Screening::describe(std::span<const RowRef> members) const {
    FamilyRecord record = describe_family(index_, copies_, members);
    for (const RowRef row : members) {
        if (!lines_withholding(row).empty() && index_.item(row).digests.sha256) --record.natives;
    }
    return record;
}

ItemId Screening::original_of(RowRef item) const {
    return value_or_none(originals_, item);
}

ScreenRecord Screening::record(const std::vector<size_t>& withheld) const {
    ScreenRecord record{criteria_.screen, history_.screen().withheld, {}};
    for (const size_t family : withheld) {
        const std::span<const RowRef> members = chosen_.members(family);
        ItemId original;
        if (standing(members[0]) == reason::copy) {
            for (const RowRef row : members) original = std::max(original, original_of(row));
            // It is a copy of a document that has left the index, and is on the list already.
            if (!original) continue;
        }
        record.withheld.push_back({describe_family(index_, copies_, members), original});
    }

    search::Hits heads;
    for (const auto& [head, overridden] : released_) heads.push_back({head});
    const search::Families released(index_, heads);
    for (size_t family = 0; family < released.size(); ++family) {
        const RowRef head = released.head(family);
        // Not `screen` unless it matches now: text that is read later, as by OCR, must still be screened.
        const Reasons overridden = released_.at(head) & (value_or_none(held_, head) | reason::unscreened);
        record.released.push_back({describe_family(index_, copies_, released.members(family)), overridden});
    }
    return record;
}

}  // namespace windrow::review
