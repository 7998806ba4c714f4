#include "formats/disks/partitions.h"

#include "base/ascii.h"
#include "base/bytes.h"
#include "formats/disks/volume.h"
#include "formats/sdk/numbers.h"
#include "formats/sdk/take_word.h"

namespace windrow::formats {
namespace {

constexpr uint64_t small_sector = 512;
constexpr uint64_t large_sector = 4096;

size_t count_volumes(const DiskBytes& disk, const std::vector<Partition>& partitions) {
    return std::ranges::count_if(partitions, [&](const Partition& partition) {
        const std::optional<Volume> volume = volume_at(disk, partition.begin);
        return volume && volume->size <= partition.end - partition.begin;
    });
}

/// A spare boot sector has none in the place that it gives, and would lead to the wrong bytes for each file.
bool has_its_table(const DiskBytes& disk, uint64_t offset, const Volume& volume) {
    if (!volume.fat_offset) return true;
    std::string start(2, '\0');
    disk.read(offset + *volume.fat_offset, start);
    return (load<uint16_t>(start.data()) & 0x0FF0) == 0x0FF0;
}

void search(const DiskBytes& disk, uint64_t begin, uint64_t end, Sink& sink,
            const std::function<bool(const Partition&)>& take) {
    constexpr uint64_t step = 1 << 20;
    constexpr uint64_t steps_a_second = 32;
    const uint64_t stop = std::min(end, disk.size());
    std::string block;
    for (uint64_t offset = begin, steps = 1; offset < stop; ++steps) {
        if (steps % steps_a_second == 0) sink.allow_seconds(1);
        // A file system may start with zeros.
        const uint64_t data = disk.next_data(offset) / small_sector * small_sector;
        if (data > offset + Volume::head_size) offset = data - Volume::head_size;
        if (offset >= stop) return;
        const uint64_t start = offset;
        const uint64_t size = std::min(step, stop - start);
        block.assign(size + Volume::head_size, '\0');
        disk.read(start, block);
        while (offset < start + size) {
            const std::optional<Volume> volume = volume_in(std::string_view(block).substr(offset - start));
            const uint64_t after = offset + (volume ? volume->size / small_sector * small_sector : 0);
            const bool is_taken = after > offset && after <= end && has_its_table(disk, offset, *volume) &&
                                  take({offset, after});
            offset = is_taken ? after : offset + small_sector;
        }
    }
}

}  // namespace

Program start_on(const DiskImage& image, const Partition& partition, Sink& sink,
                 std::vector<std::string> arguments, const std::string& last) {
    // Each run opens the image anew, however little it then reads.
    sink.allow_seconds(1);
    arguments.insert(arguments.end(), {"-b", std::to_string(partition.sector_size)});
    if (const uint64_t sector = partition.begin / partition.sector_size; sector > 0)
        arguments.insert(arguments.end(), {arguments[0] == "img_cat" ? "-s" : "-o", std::to_string(sector)});
    return image.start(arguments, last);
}

/// Reads lines such as "002:  000:000   0000002048   0000004095   0000002048   Linux (0x83)".
std::vector<Partition> list_partitions(const DiskImage& image, uint64_t sector_size) {
    std::vector<std::string> arguments = {"mmls", "-a"};
    if (sector_size != small_sector) arguments.insert(arguments.end(), {"-b", std::to_string(sector_size)});
    Program program = image.start(arguments);
    std::vector<Partition> partitions;
    while (const std::optional<std::string> line = program.read_line()) {
        std::string_view rest = *line;
        if (rest.starts_with("Units are in "))
            sector_size = std::max(small_sector, number_in<uint64_t>(rest.substr(13)));
        const std::string_view number = take_word(rest);
        if (!number.ends_with(':') || !is_digit(number[0])) continue;
        take_word(rest);
        const auto first = number_in<uint64_t>(take_word(rest));
        const auto last = number_in<uint64_t>(take_word(rest));
        if (first > 0 && first <= last && last < INT64_MAX / sector_size)
            partitions.push_back({first * sector_size, (last + 1) * sector_size, sector_size});
    }
    return partitions;
}

std::vector<Partition> partitions_in_large_sectors(const DiskImage& image, const DiskBytes& disk,
                                                   const std::vector<Partition>& listed) {
    const size_t volumes = count_volumes(disk, listed);
    if (volumes == listed.size()) return {};
    std::vector<Partition> partitions = list_partitions(image, large_sector);
    const bool fit =
        std::ranges::all_of(partitions, [&](const Partition& it) { return it.end <= disk.size(); });
    if (!fit || count_volumes(disk, partitions) <= volumes) partitions.clear();
    return partitions;
}

bool is_cut_short(const DiskBytes& disk, const std::vector<Partition>& listed) {
    if (const std::optional<Volume> volume = volume_at(disk, 0); volume && listed.empty())
        return volume->size > disk.size();
    std::string table(small_sector, '\0');
    disk.read(0, table);
    if (!table.ends_with("\x55\xAA")) return false;
    for (size_t entry = 446; entry < 510; entry += 16) {
        const char type = table[entry + 4];
        const bool holds_others = type == '\x05' || type == '\x0F' || type == '\x85';
        const auto sectors = load<uint32_t>(&table[entry + 12]);
        if (sectors == UINT32_MAX) continue;  // Before a GPT, this stands for any size.
        const uint64_t end = uint64_t{load<uint32_t>(&table[entry + 8])} + sectors;
        if ((holds_others || (listed.empty() && type != 0)) && end * small_sector > disk.size()) return true;
    }
    return false;
}

void find_unlisted_volumes(const DiskBytes& disk, std::vector<Partition> listed, Sink& sink,
                           const std::function<bool(const Partition&)>& take) {
    std::ranges::sort(listed, {}, &Partition::begin);
    uint64_t begin = 0;
    for (const Partition& partition : listed) {
        search(disk, begin, partition.begin, sink, take);
        begin = std::max(begin, partition.end);
    }
    search(disk, begin, UINT64_MAX, sink, take);
}

}  // namespace windrow::formats
