#pragma once

#include <cstddef>
#include <functional>

#include "base/error.h"
#include "base/time.h"

namespace windrow::search {

/// Called often while a query runs. It cancels the query by throwing.
using Check = std::function<void()>;

struct MatchOptions {
    /// Without scores, matching is faster and all are 0.
    bool scores = true;
    Check check = [] {};
    /// The positions of one word that are in memory at a time, unless a single part has more.
    size_t most_positions = 500'000;
};

class QueryTimeout : public Error {
  public:
    QueryTimeout() : Error("the query takes too long; make it narrower") {}
};

/// A check that throws QueryTimeout once so many seconds from now have passed.
inline Check time_limit(double seconds) {
    return [seconds, watch = Stopwatch()] {
        if (watch.seconds() > seconds) throw QueryTimeout();
    };
}

}  // namespace windrow::search
