#pragma once

#include <string_view>

#include "formats/ole/findings.h"

namespace windrow::formats::ole {

/// Office 2007 and later save SmartArt and equations in the binary formats as pictures, each with a ZIP that
/// holds the shape's XML. This gives the text of such a ZIP, unless it is that of an ordinary shape.
std::string smart_art_text(std::string_view zip, Findings& findings);

}  // namespace windrow::formats::ole
