#pragma once

#include <string_view>

#include "model/content.h"

namespace windrow::extract {

/// Whether it is one PDF behind a few other bytes, as web servers and print spoolers leave it.
bool is_prefixed_pdf(const Content& content, std::string_view head);

}  // namespace windrow::extract
