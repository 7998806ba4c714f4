#pragma once

#include <vector>

#include "formats/ocr/network/kernels.h"

namespace windrow::formats::network {

/// Those that this CPU can run, the fastest first.
std::vector<const Kernels*> usable_kernels();

/// What runs the network in Tesseract's place: the fastest kernels, unless a test chooses. With none,
/// Tesseract does it.
const Kernels*& active_kernels();

}  // namespace windrow::formats::network
