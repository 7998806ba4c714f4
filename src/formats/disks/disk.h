#pragma once

#include "formats/disks/disk_image.h"
#include "model/sink.h"

namespace windrow::formats {

/// Gives the files of each file system in the image, and as a child each partition that has none it knows.
/// Slack and carved files follow, if they are asked for.
/// False, with no child given, if it finds neither a file system nor partitions nor damage.
bool read_disk(const DiskImage& image, const Input& input, Sink& sink);

}  // namespace windrow::formats
