#pragma once

#include <functional>
#include <span>

#include "formats/disks/disk.h"

namespace windrow {

/// Fills the buffer from an offset of a disk, as far as the image allows.
using ReadDisk = std::function<void(uint64_t offset, std::span<char> buffer)>;

/// The image must outlive the result.
ReadDisk open_disk(const DiskImage& image);

}  // namespace windrow
