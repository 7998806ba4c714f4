#pragma once

#include <cstdint>

#include "model/item.h"

namespace windrow::extract {

/// How an item becomes pages.
enum class Route : uint8_t {
    pdf,
    xps,
    picture,
    html,
    mail,
    web_archive,
    office,
    /// Its text is all that it has to show.
    text,
    /// It has a layout or pictures, which no renderer here can draw.
    text_instead,
    none,
};

Route route_of(const Item& item);

}  // namespace windrow::extract
