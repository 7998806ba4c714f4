#pragma once

#include <string>

#include "formats/ocr/pixels.h"

namespace windrow::formats {

/// The text of a grey image, whichever way it is turned. Throws Trouble (pending) if it seems to have some
/// and a language is not installed.
std::string recognise(Pixels page, const std::string& languages);

}  // namespace windrow::formats
