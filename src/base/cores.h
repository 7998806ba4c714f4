#pragma once

#include <cstddef>

namespace windrow::inline base {

/// Set for the ranks of a bare job that has one for each core.
constexpr const char* own_core_variable = "WINDROW_OWN_CORE";

size_t usable_cores();
/// Keeps this thread, and all that it starts, to one of the usable cores. It is only a hint.
void keep_to_core(size_t number);

}  // namespace windrow::inline base
