#pragma once

#include <utility>
#include <vector>

#include "search/relations/copies.h"
#include "search/relations/families.h"

// Folding keeps one of each set of duplicate families.
namespace windrow::search {

struct Fold {
    /// The number of the family into which this one folds, or its own.
    size_t kept;
    /// Its place among its copies, from 0.
    size_t place;
};

/// The head and number of each family, in row order, so that the catalog is read from start to end.
std::vector<std::pair<RowRef, size_t>> list_heads(const Families& families);

/// One entry for each family. Unless `unique` is set, each family is kept.
std::vector<Fold> fold_families(
    const Copies& copies, const Families& families, bool unique, const Check& check = [] {});

/// Finds the duplicate families among some hits once, and can then fold any part of those hits quickly.
class Folding {
  public:
    Folding(const index::Index& index, const Hits& hits, const Check& check);

    /// The hits whose families may have a copy with a hit. No other is ever dropped.
    const Hits& contested() const { return contested_; }
    /// Drops the hits in each family that has an earlier copy with a hit in `part`.
    Hits fold(Hits part) const;
    /// The same for a part of the hits, which then folds in a time that follows its own size.
    Folding restricted_to(const Hits& part) const;

  private:
    Folding() = default;

    /// Gives each hit of a part, with its fold or null.
    void for_each_hit(const Hits& part, auto take) const;

    Hits contested_;
    /// For each of those. The sets of copies are numbered anew, from 0.
    std::vector<Fold> folds_;
    size_t sets_ = 0;
};

/// Drops the hits in each family that has an earlier copy with a hit.
Hits fold_copies(const index::Index& index, Hits hits, const Check& check);

}  // namespace windrow::search
