#include "formats/disks/volume.h"

#include <endian.h>

#include <bit>

#include "base/bytes.h"

namespace windrow::formats {
namespace {

/// Small enough to add to an offset.
uint64_t size_of(uint64_t units, uint64_t unit_size) {
    constexpr uint64_t largest = uint64_t{1} << 62;
    return std::min(units, largest / unit_size) * unit_size;
}

std::optional<Volume> from_boot_sector(std::string_view boot) {
    if (boot.substr(510, 2) != "\x55\xAA") return std::nullopt;
    const auto byte = [&](size_t at) { return static_cast<uint8_t>(boot[at]); };
    const std::string_view maker = boot.substr(3, 8);
    if (maker == "EXFAT   " && byte(108) <= 12) {
        constexpr int largest_cluster_shift = 25;
        const uint64_t sector_size = uint64_t{1} << byte(108);
        return Volume{.size = size_of(load<uint64_t>(&boot[72]), sector_size),
                      .cluster_size = uint64_t{1} << std::min(byte(108) + byte(109), largest_cluster_shift),
                      .fat_offset = load<uint32_t>(&boot[80]) * sector_size,
                      .exfat_heap_offset = load<uint32_t>(&boot[88]) * sector_size};
    }
    const auto sector_size = load<uint16_t>(&boot[11]);
    if (sector_size < 512 || sector_size > 4096 || !std::has_single_bit(sector_size)) return std::nullopt;
    if (maker == "NTFS    ")
        return Volume{.size = size_of(load<uint64_t>(&boot[40]), sector_size),
                      .cluster_size = size_of(byte(13), sector_size),
                      .has_large_clusters = byte(13) > 128};
    // FAT has no signature, so go by its sectors to a cluster, number of tables and kind of medium.
    if (!std::has_single_bit(byte(13)) || byte(16) == 0 || byte(16) > 2 || byte(21) < 0xF0)
        return std::nullopt;
    const auto few_sectors = load<uint16_t>(&boot[19]);
    return Volume{.size = size_of(few_sectors != 0 ? few_sectors : load<uint32_t>(&boot[32]), sector_size),
                  .cluster_size = size_of(byte(13), sector_size),
                  .has_dot_entries = true,
                  .fat_offset = size_of(load<uint16_t>(&boot[14]), sector_size)};
}

std::optional<Volume> from_ext_superblock(std::string_view block) {
    constexpr uint32_t has_64_bits = 0x80;
    const auto block_shift = load<uint32_t>(&block[24]);
    const bool is_spare_copy = load<uint16_t>(&block[90]) != 0;
    if (block.substr(56, 2) != "\x53\xEF" || block_shift > 6 || is_spare_copy) return std::nullopt;
    uint64_t blocks = load<uint32_t>(&block[4]);
    if ((load<uint32_t>(&block[96]) & has_64_bits) != 0)
        blocks |= uint64_t{load<uint32_t>(&block[336])} << 32;
    return Volume{.size = size_of(blocks, 1024U << block_shift),
                  .cluster_size = 1024U << block_shift,
                  .has_dot_entries = true};
}

std::optional<Volume> from_hfs_header(std::string_view header) {
    using namespace std::literals;
    if (!header.starts_with("H+\0\4"sv) && !header.starts_with("HX\0\5"sv)) return std::nullopt;
    const uint32_t block_size = be32toh(load<uint32_t>(&header[40]));
    if (!std::has_single_bit(block_size) || block_size > (1U << 25)) return std::nullopt;
    return Volume{size_of(be32toh(load<uint32_t>(&header[44])), block_size), block_size};
}

}  // namespace

std::optional<Volume> volume_in(std::string_view head) {
    if (head.size() < Volume::head_size) return std::nullopt;
    std::optional<Volume> volume = from_boot_sector(head);
    if (!volume) volume = from_ext_superblock(head.substr(1024));
    return volume ? volume : from_hfs_header(head.substr(1024));
}

std::optional<Volume> volume_at(const DiskBytes& disk, uint64_t offset) {
    std::string head(Volume::head_size, '\0');
    disk.read(offset, head);
    return volume_in(head);
}

}  // namespace windrow::formats
