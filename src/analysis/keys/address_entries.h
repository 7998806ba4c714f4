#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "base/padded.h"

namespace windrow::analysis {

using TakeAddressEntry = std::function<void(PaddedView key, uint64_t line, std::string_view payload)>;

/// Calls `take` for each entry that a document adds to the address index.
void for_each_address_entry(std::string_view document, const TakeAddressEntry& take);

}  // namespace windrow::analysis
