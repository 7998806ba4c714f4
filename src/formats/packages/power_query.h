#pragma once

#include <string_view>

#include "formats/sdk/prose.h"

namespace windrow::formats {

/// Writes the source of a workbook's Power Query queries, given the base64 in its DataMashup element.
void write_power_queries(std::string_view base64, Prose& prose);

}  // namespace windrow::formats
