#pragma once

#include <set>

#include "search/match/hits.h"
#include "search/relations/copies.h"

namespace windrow::review {

/// What must be kept back so that some items do not go out, if the rest of their families may.
struct WithheldAlone {
    /// Each can be taken out of its family. All inside one is here too.
    std::set<RowRef> attachments;
    /// Nothing of these families can go out.
    search::Hits heads;
};

/// The items, their copies, what shows them as part of itself, and the same for all inside those.
WithheldAlone withhold_alone(const index::Index& index, const search::Copies& copies,
                             const search::Hits& items);

}  // namespace windrow::review
