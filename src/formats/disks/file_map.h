#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats/disks/disk_bytes.h"

namespace windrow {

/// Where a disk's small files lie, from one run of fiwalk, so that each need not cost a run of icat.
class FileMap {
  public:
    /// It is empty if fiwalk is missing or fails.
    explicit FileMap(const DiskImage& image);

    /// `volume` is the offset of the file system. None if the file is not simply its runs, as when
    /// compressed.
    std::optional<std::string> read(uint64_t volume, uint64_t inode, uint64_t size) const;

  private:
    struct Run {
        uint64_t in_file;
        uint64_t in_image;
        uint64_t size;
    };
    struct Layout {
        uint64_t size = 0;
        std::vector<Run> runs;
        std::string md5;
    };

    void walk(const DiskImage& image);

    ReadDisk read_disk_;
    /// By volume and inode.
    std::map<std::pair<uint64_t, uint64_t>, Layout> layouts_;
};

}  // namespace windrow
