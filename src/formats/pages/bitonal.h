#pragma once

#include <cstdint>
#include <vector>

#include "formats/pages/raster.h"

namespace windrow::formats {

/// A grey page with one bit for each dot, where 1 is black, and with the same padding. Strokes come out
/// solid, however light they are, and photographs and shading come out in halftone.
std::vector<uint8_t> to_bitonal(const Raster& grey);

}  // namespace windrow::formats
