#pragma once

#include "search/relations/copies.h"
#include "search/relations/inclusive.h"
#include "search/relations/near_copies.h"
#include "search/relations/threads.h"

namespace windrow::search {

/// All that relates the items of an index, for a caller that asks about many.
struct Relations {
    explicit Relations(const index::Index& given)
        : index(given), copies(given), near_copies(given), threads(given), inclusive(given) {}

    const index::Index& index;
    Copies copies;
    NearCopies near_copies;
    Threads threads;
    InclusiveMessages inclusive;
};

}  // namespace windrow::search
