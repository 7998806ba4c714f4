#pragma once

#include <string_view>

#include "model/content.h"

namespace windrow::extract {

constexpr std::string_view bson_type = "application/bson";

/// The size of the BSON document that `bytes` may start; 0 if its size, first type or first name is wrong.
size_t bson_document_size(std::string_view bytes);

/// BSON has no signature, but its first document must end where it says, and the next must start there.
bool starts_as_bson(const Content& content, std::string_view head);

}  // namespace windrow::extract
