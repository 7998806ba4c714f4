#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>

#include "base/cores.h"
#include "base/error.h"
#include "base/time.h"

namespace windrow::search {

/// Called often while a query runs. It cancels the query by throwing. Only the thread that has asked
/// calls it.
using Check = std::function<void()>;

struct MatchOptions {
    /// Without scores, matching is faster and all are 0.
    bool scores = true;
    Check check = [] {};
    /// The most threads that one query uses. 0 stands for one for each usable core.
    size_t threads = 0;
    /// A thread is started only for so much work, in units of reading one posting.
    uint64_t work_for_thread = 400'000;

    size_t threads_for(uint64_t work) const {
        if (work / 2 < work_for_thread) return 1;
        return std::min<uint64_t>(work / work_for_thread, threads == 0 ? usable_cores() : threads);
    }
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
