#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "review/screening.h"
#include "review/split_sets.h"
#include "search/relations/folding.h"
#include "search/relations/inclusive.h"

namespace windrow::review {

/// What becomes of a family with a hit. The first that applies counts.
enum class Fate : uint8_t {
    /// A mailbox or archive that is in no family. Its bytes hold other families, withheld ones too.
    container,
    known,
    duplicate,
    /// The screen matches it, or an earlier export withheld it.
    withheld,
    /// It has a copy of a document in a withheld family.
    withheld_copy,
    delivered_earlier,
    /// There is a screen, and a member is in trouble.
    unscreened,
    /// With --inclusive-only: a message that another of the delivery holds in full.
    not_inclusive,
    /// Of one member of a delivered family, and never of a family: its parent's native stands for it.
    inline_picture,
    delivered,
};

/// How `export` and `report` name a fate.
struct LeftOut {
    Fate fate;
    /// For JSON.
    std::string_view key;
    /// For the summary of an export.
    std::string_view words;
    /// For the notes under a term report; empty for no note.
    std::string_view not_counted_as = {};
};

constexpr auto left_out = std::to_array<LeftOut>({
    {Fate::withheld, "withheld", "withheld", "withheld"},
    {Fate::withheld_copy, "withheld_copies",
     "withheld with a copy of a withheld attachment; see --release-copies", "copies of withheld attachments"},
    {Fate::unscreened, "unscreened",
     "withheld as unscreened, with an item in trouble; see --release-unscreened", "unscreened"},
    {Fate::duplicate, "duplicates", "left out as duplicates", "duplicates"},
    {Fate::delivered_earlier, "delivered_earlier", "left out as delivered earlier", "delivered earlier"},
    {Fate::not_inclusive, "not_inclusive", "left out because a later message holds them in full",
     "held by later messages"},
    {Fate::inline_picture, "inline_pictures", "left inside their parents as inline pictures",
     "inline pictures"},
    {Fate::known, "known", "left out as known files"},
    {Fate::container, "containers", "left out as containers, whose contents are documents of their own"},
});

/// One of the first two, or else `delivered`.
Fate fate_of_head(const index::Index& index, SplitSets& sets, const Item& head);

/// The families of some hits, and which of them an export writes.
class Selection {
  public:
    /// Without a screen or earlier exports.
    Selection(const index::Index& index, const search::Hits& hits, bool unique,
              bool omits_inline_pictures = false);
    /// `criteria` are the selector's, and have inherited from `history`. Both must outlive the selection.
    Selection(Selector& selector, const search::Hits& hits, const Criteria& criteria, const History& history);
    Selection(const Selection&) = delete;
    Selection& operator=(const Selection&) = delete;

    /// Only after the second constructor.
    const Screening& screening() const { return screening_.value(); }
    const search::Families& families() const { return families_; }
    Fate fate(size_t family) const { return fates_[family]; }
    /// That of its family, unless it is an inline picture or lies inside an attachment that is withheld.
    Fate fate(size_t family, RowRef member) const;
    /// Whether a member would be left inside its parent if its family went out.
    bool is_inside_parent(RowRef member) const { return std::ranges::binary_search(inside_parents_, member); }
    /// The members of a family that get lines of their own if it goes out, with the head first.
    std::vector<RowRef> documents(size_t family) const;
    /// Judged among the messages that go out, or went out earlier: one that is withheld or not hit holds
    /// nothing.
    const search::InclusiveMessages& inclusive() const { return inclusive_; }
    const search::Copies& copies() const { return copies_; }
    /// The family into which it folds, or itself.
    size_t kept(size_t family) const { return folds_[family].kept; }
    /// Its place among its copies.
    size_t place(size_t family) const { return folds_[family].place; }

    struct Count {
        uint64_t families = 0;
        uint64_t documents = 0;
    };
    Count count(Fate fate) const;

  private:
    void find_inline_pictures(const index::Index& index);
    void account_for_withheld_attachments(const index::Index& index);

    search::Families families_;
    search::Copies copies_;
    std::vector<search::Fold> folds_;
    std::vector<Fate> fates_;
    std::optional<Screening> screening_;
    /// All sorted.
    std::vector<RowRef> inside_withheld_;
    std::vector<RowRef> inside_parents_;
    std::vector<RowRef> heads_that_go_out_;
    search::InclusiveMessages inclusive_;
};

/// A family's members, each before those inside it. The order does not depend on the number of ranks.
std::vector<RowRef> in_tree_order(const index::Index& index, std::span<const RowRef> members);

}  // namespace windrow::review
