#pragma once

#include <vector>

#include "search/match/hits.h"

namespace windrow::review {

std::vector<RowRef> rows_of(const search::Hits& hits);

struct Relatives {
    bool families = false;
    bool copies = false;
};

/// The items and their relatives, in row order. With both kinds, the families come first and then the copies
/// of all their members. So a shared logo does not bring in every message that has it.
std::vector<RowRef> add_relatives(const index::Index& index, std::vector<RowRef> items, Relatives wanted);

}  // namespace windrow::review
