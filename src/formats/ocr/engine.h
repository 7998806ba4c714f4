#pragma once

#include <string>

#include "formats/ocr/pixels.h"

namespace windrow {

/// The text of a page, whichever way it is turned. Throws Trouble (pending) if a language is not installed.
std::string recognise(Pix& page, const std::string& languages);

}  // namespace windrow
