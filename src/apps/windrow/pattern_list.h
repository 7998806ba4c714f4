#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "search/syntax/address_pattern.h"

namespace windrow::apps {

/// Gives the address patterns in a file, from whichever columns hold them, such as a staff list's. Names each
/// line that it cannot use on standard error. Throws UsageError if there is no pattern at all.
void for_each_listed_pattern(
    const std::string& path,
    const std::function<void(std::string_view text, const search::AddressPattern&)>& take);

}  // namespace windrow::apps
