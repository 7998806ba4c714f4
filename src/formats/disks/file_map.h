#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "formats/disks/disk_bytes.h"

namespace windrow::formats {

/// Where a disk's small files lie, from one run of fiwalk, so that each need not cost a run of icat.
class FileMap {
  public:
    /// The offset of the file system, the inode, and the size, which tells an inode's streams apart.
    using Key = std::tuple<uint64_t, uint64_t, uint64_t>;

    /// It is empty if fiwalk is missing or fails.
    FileMap(const DiskImage& image, const DiskBytes& disk, const Gaps& gaps);

    /// None if the file is not simply its runs, as when compressed.
    std::optional<std::string> read(const Key& key) const;
    /// Where the file's last byte ends in the disk. Ask only if read() has given the file.
    std::optional<uint64_t> end_of(const Key& key) const;
    /// For a file of any size.
    bool has_gap(const Key& key) const { return with_gaps_.contains(key); }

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
        /// It lies in its record of the master file table, and so has no cluster.
        bool is_resident = false;
    };

    void walk(Program program, const Gaps& gaps);

    const DiskBytes& disk_;
    std::map<Key, Layout> layouts_;
    std::set<Key> with_gaps_;
};

}  // namespace windrow::formats
