#pragma once

#include <optional>
#include <string_view>

#include "formats/disks/disk_bytes.h"

namespace windrow::formats {

/// What the first sectors of a file system say of it.
struct Volume {
    static constexpr size_t head_size = 1536;

    uint64_t size = 0;
    /// The unit in which files are given space.
    uint64_t cluster_size = 0;
    /// Each of its folders starts with the entries "." and "..".
    bool has_dot_entries = false;
    /// NTFS with clusters of over 64K, which The Sleuth Kit refuses.
    bool has_large_clusters = false;
    /// Of the allocation table of FAT or exFAT.
    std::optional<uint64_t> fat_offset = {};
    /// Of the first cluster of exFAT.
    std::optional<uint64_t> exfat_heap_offset = {};
};

/// Knows FAT, exFAT, NTFS, ext2 to ext4 and HFS+.
std::optional<Volume> volume_in(std::string_view head);
std::optional<Volume> volume_at(const DiskBytes& disk, uint64_t offset);

}  // namespace windrow::formats
