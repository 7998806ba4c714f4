#pragma once

#include "formats/disks/listing.h"
#include "formats/disks/volume.h"

namespace windrow::formats {

/// The entry's times in UTC. fls gives those of FAT and exFAT as their clocks showed them. `begin` is the
/// volume's offset.
FileTimes times_in_utc(const Entry& entry, const Volume& volume, uint64_t begin, const DiskBytes& disk);

}  // namespace windrow::formats
