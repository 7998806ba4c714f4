#pragma once

#include <vector>

#include "formats/ocr/network/kernels.h"

namespace windrow::network {

/// Those that this CPU can run, the fastest first.
std::vector<const Kernels*> usable_kernels();

/// What runs the network in Tesseract's place: at first the fastest kernels. With none, Tesseract does it.
const Kernels*& standing_in();

}  // namespace windrow::network
