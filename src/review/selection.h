#pragma once

#include <cstdint>
#include <vector>

#include "cull/copies.h"
#include "query/families.h"
#include "review/history.h"
#include "review/selector.h"
#include "review/split_sets.h"

namespace windrow {

/// What becomes of a family with a hit. The first that applies counts.
enum class Fate : uint8_t {
    /// A mailbox or archive that is in no family. Its bytes hold other families, withheld ones too.
    container,
    known,
    duplicate,
    withheld,
    /// In an earlier export.
    held,
    delivered,
};

/// One of the first two, or else `delivered`.
Fate fate_of_head(const Index& index, SplitSets& sets, const Item& head);

/// Drops the hits in each family that has an earlier copy with a hit.
Hits fold_copies(
    const Index& index, Hits hits, const Check& check = [] {});

/// The families of some hits, and which of them an export writes.
class Selection {
  public:
    /// `withheld` is from Selector::withheld. Each copy of such a family is withheld too, and all in such a
    /// container.
    Selection(const Index& index, const Hits& hits, bool unique, const Hits& withheld = {},
              const History& history = History({}));

    const Families& families() const { return families_; }
    Fate fate(size_t family) const { return fates_[family]; }
    const Copies& copies() const { return copies_; }
    /// The family into which it folds, or itself.
    size_t kept(size_t family) const { return folds_[family].kept; }
    /// Its place among its copies.
    size_t place(size_t family) const { return folds_[family].place; }

    struct Count {
        uint64_t families = 0;
        uint64_t documents = 0;
    };
    Count count(Fate fate) const;

    struct Fold {
        size_t kept;
        size_t place;
    };

  private:
    Families families_;
    Copies copies_;
    std::vector<Fold> folds_;
    std::vector<Fate> fates_;
};

/// A family's members, each before those inside it. The order does not depend on the number of ranks.
std::vector<RowRef> in_tree_order(const Index& index, std::span<const RowRef> members);

}  // namespace windrow
