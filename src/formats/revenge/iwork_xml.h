#pragma once

#include <string_view>

#include "formats/revenge/collector.h"

namespace windrow::formats {

/// Adds the text that libetonyek has not given from the XML of an iWork '09 file, and says if all was read.
/// `with_values` adds the numbers and dates in tables too.
bool add_missed_xml_text(std::string_view xml, bool with_values, Collector& collector);

}  // namespace windrow::formats
