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

/// Drops the hits in each family that has an earlier copy with a hit.
Hits fold_copies(const index::Index& index, Hits hits, const Check& check);

}  // namespace windrow::search
