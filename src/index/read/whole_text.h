#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/time_zone.h"
#include "index/read/index.h"

namespace windrow::index {

/// The source, and the way down from it.
std::string location_of(const Item& item);

/// Gives an item's text in pieces: its headings, one a line with their names, and its body. A heading's date
/// and time is in `zone`, with its offset.
void for_each_text_piece(const Index& index, RowRef item, const std::function<void(std::string_view)>& take,
                         const TimeZone& zone = {});

}  // namespace windrow::index
