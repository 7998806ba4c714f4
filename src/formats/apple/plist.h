#pragma once

#include <plist/plist.h>

#include <cstdlib>
#include <memory>
#include <string_view>

#include "model/content.h"

namespace windrow::formats {

using Plist = std::unique_ptr<void, decltype(&plist_free)>;

/// XML or binary. Null if it is damaged. Throws Trouble (limit) if it is too large to hold.
Plist load_plist(const Content& content);

/// The bytes of a string or of data; empty for any other node, and for null.
std::string_view bytes_in(plist_t node);

/// Calls `take` with each element of an array, and with nothing if it is no array.
template <class Take>
void for_each_element(plist_t array, Take take) {
    if (plist_get_node_type(array) != PLIST_ARRAY) return;
    plist_array_iter position = nullptr;
    plist_array_new_iter(array, &position);
    const std::unique_ptr<void, decltype(&std::free)> owner(position, std::free);
    for (plist_t element = nullptr; plist_array_next_item(array, position, &element), element != nullptr;)
        take(element);
}

}  // namespace windrow::formats
