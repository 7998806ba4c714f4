#pragma once

#include <cstdint>

#include "review/export/load_fields.h"
#include "search/relations/copies.h"

namespace windrow::review {

/// Without its numbers. Only a family that `stands_for_copies` lists their locations; else each has its own
/// line.
FamilyFacts gather_family_facts(const index::Index& index, const search::Copies& copies, RowRef head,
                                bool stands_for_copies);

/// Changes when the family's custodians or locations do. Never 0.
uint64_t hash_copies(const FamilyFacts& facts);

}  // namespace windrow::review
