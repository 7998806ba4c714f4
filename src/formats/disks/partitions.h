#pragma once

#include <functional>
#include <vector>

#include "formats/disks/disk_bytes.h"

namespace windrow::formats {

struct Partition {
    /// In bytes, and whole sectors.
    uint64_t begin = 0;
    uint64_t end = 0;
    uint64_t sector_size = 512;
};

/// Runs one of The Sleuth Kit's programs on a partition. `last` follows the image's name.
Program start_on(const DiskImage& image, const Partition& partition, Sink& sink,
                 std::vector<std::string> arguments, const std::string& last = {});

/// A GPT has its own size of sectors. None if there is no table, or the image ends before its first entries.
std::vector<Partition> list_partitions(const DiskImage& image, uint64_t sector_size = 512);

/// An MBR does not say how large its sectors are. This gives its partitions for sectors of 4K, if more of
/// them then hold a file system than of those `listed`; else none.
std::vector<Partition> partitions_in_large_sectors(const DiskImage& image, const DiskBytes& disk,
                                                   const std::vector<Partition>& listed);

/// Whether the first sectors show that the disk ends early, in a way that `listed` does not.
bool is_cut_short(const DiskBytes& disk, const std::vector<Partition>& listed);

/// Offers each place outside the partitions where a file system seems to start and has room, which after the
/// last one may be past the disk's end. If `take` returns true, the search goes on behind that file system.
void find_unlisted_volumes(const DiskBytes& disk, std::vector<Partition> listed, Sink& sink,
                           const std::function<bool(const Partition&)>& take);

}  // namespace windrow::formats
