#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

namespace windrow {

/// Calls `take(key, weight, payload)` for all that a document adds to the indexes besides its words:
/// filter terms, values and addresses.
void for_each_fact(std::string_view document,
                   const std::function<void(std::string_view, uint64_t, std::string_view)>& take);

}  // namespace windrow
