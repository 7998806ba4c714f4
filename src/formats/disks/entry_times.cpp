#include "formats/disks/entry_times.h"

#include "base/local_zone.h"
#include "base/parsing.h"

namespace windrow::formats {
namespace {

/// `zone` is as exFAT stores it: a bit that says it is valid, and quarters of an hour in seven signed bits.
int64_t to_utc(int64_t local, char zone) {
    if (local == 0) return 0;
    if ((zone & 0x80) == 0) return local_zone().to_utc(local);
    const int64_t quarters = (zone & 0x3F) - (zone & 0x40);
    return local - quarters * 15 * 60;
}

}  // namespace

FileTimes times_in_utc(const Entry& entry, const Volume& volume, uint64_t begin, const DiskBytes& disk) {
    if (!volume.fat_offset) return entry.times;
    constexpr uint64_t first_address = 3;
    constexpr char file_record = 0x05;
    std::string record(32, '\0');
    // The Sleuth Kit ignores the zones, but numbers the records by their place in the cluster heap.
    if (const auto address = number_in<uint64_t>(entry.address);
        volume.exfat_heap_offset && address >= first_address)
        disk.read(begin + *volume.exfat_heap_offset + (address - first_address) * record.size(), record);
    if ((record[0] & 0x7F) != file_record) record.assign(record.size(), '\0');
    return {.modified = to_utc(entry.times.modified, record[23]),
            .created = to_utc(entry.times.created, record[22]),
            .accessed = to_utc(entry.times.accessed, record[24])};
}

}  // namespace windrow::formats
