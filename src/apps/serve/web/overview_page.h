#pragma once

#include <string>

#include "index/read/index.h"

namespace windrow::apps {

/// The overview as an HTML page that needs no other file.
std::string make_overview_page(const index::Index& index);

}  // namespace windrow::apps
