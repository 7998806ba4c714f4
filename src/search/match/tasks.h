#pragma once

#include <cstddef>
#include <functional>

#include "search/match/match_options.h"

namespace windrow::search {

/// Runs `task` for each number below `count`, on up to so many threads, of which the caller's is one. Only
/// that thread calls `check`. A task calls the check that it is given, which throws once anything has failed.
/// The first exception comes out here, after all threads have ended.
void run_tasks(size_t count, size_t threads, const Check& check,
               const std::function<void(size_t number, const Check&)>& task);

}  // namespace windrow::search
