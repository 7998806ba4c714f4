#pragma once

#include "formats/ocr/pixels.h"

namespace windrow::formats {

/// One page of an image file, at any depth; a huge JPEG at a fraction of its size. Null if it is damaged.
Pixels decode(std::string_view file, uint64_t part);

}  // namespace windrow::formats
