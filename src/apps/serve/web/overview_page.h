#pragma once

#include <string>

#include "index/read/index.h"

namespace windrow {

/// The overview as an HTML page that needs no other file.
std::string make_overview_page(const Index& index);

}  // namespace windrow
