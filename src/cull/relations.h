#pragma once

#include "cull/copies.h"
#include "cull/near_copies.h"
#include "cull/threads.h"

namespace windrow {

/// All that relates the items of an index, for a caller that asks about many.
struct Relations {
    explicit Relations(const Index& given)
        : index(given), copies(given), near_copies(given), threads(given) {}

    const Index& index;
    Copies copies;
    NearCopies near_copies;
    Threads threads;
};

}  // namespace windrow
