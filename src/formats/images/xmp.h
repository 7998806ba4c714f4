#pragma once

#include <string_view>

#include "formats/sdk/description.h"

namespace windrow::formats {

/// Takes the properties of an XMP packet that people write, and leaves out those of programs and cameras.
void read_xmp(std::string_view packet, Description& description);

/// Takes the text of any XML as body, without scripts and encoded images.
void read_xml_text(std::string_view xml, Description& description);

}  // namespace windrow::formats
