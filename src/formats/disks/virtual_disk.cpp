#include "formats/disks/virtual_disk.h"

#include <endian.h>
#include <fmt/core.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include "base/ascii.h"
#include "base/bytes.h"
#include "base/error.h"
#include "base/scratch.h"
#include "formats/builtin/archives/seven_zip.h"
#include "formats/builtin/archives/volumes.h"
#include "formats/sdk/numbers.h"
#include "formats/sdk/program.h"
#include "model/parse_settings.h"

namespace windrow::formats {
namespace {

constexpr uint64_t gib = uint64_t{1} << 30;
constexpr uint64_t sector_size = 512;

Trouble too_large() {
    return {Status::limit, "the disk in it is over 1000 times its size"};
}

class SparseWriter {
  public:
    explicit SparseWriter(const Input& input)
        : image_(*input.settings), room_(gib + 1000 * input.content.size()) {}

    uint64_t room() const { return room_; }
    void make_room_for(uint64_t input_size) { room_ += 1000 * input_size; }

    void write(uint64_t offset, std::string_view bytes) {
        if (bytes.empty() || (bytes[0] == 0 && bytes.substr(1) == bytes.substr(0, bytes.size() - 1))) return;
        if (bytes.size() > room_) throw too_large();
        room_ -= bytes.size();
        image_.file().write_at(offset, bytes);
    }

    /// For a part of the disk of which the input gave only `size` bytes.
    void expect(uint64_t offset, uint64_t size, uint64_t full_size) {
        gaps_.add(offset + size, offset + full_size);
    }

    RawImage finish(uint64_t size, bool is_whole) {
        const File& file = image_.file();
        if (::ftruncate(file.descriptor(), static_cast<off_t>(size)) != 0)
            throw SystemError("write", file.path());
        check_writes(file);
        return {std::move(image_), is_whole, std::move(gaps_)};
    }

  private:
    ProgramFile image_;
    uint64_t room_;
    Gaps gaps_;
};

/// Fewer bytes, or none, where the file ends.
std::string read_sectors(const Content& content, uint64_t sector, size_t size) {
    std::string buffer;
    return std::string(content.read(std::min(sector, content.size()) * sector_size, size, buffer));
}

/// Empty if it is damaged.
std::string inflate_grain(const Content& content, uint64_t sector, size_t grain_size) {
    constexpr size_t marker_size = 12;
    const std::string marker = read_sectors(content, sector, marker_size);
    if (marker.size() < marker_size) return {};
    const size_t packed_size = std::min<size_t>(load<uint32_t>(&marker[8]), 2 * grain_size);
    const std::string packed = read_sectors(content, sector, marker_size + packed_size);
    std::string grain(grain_size, '\0');
    uLongf size = grain_size;
    const int result =
        uncompress(reinterpret_cast<Bytef*>(grain.data()), &size,
                   reinterpret_cast<const Bytef*>(&packed[marker_size]), packed.size() - marker_size);
    return result == Z_OK ? grain : std::string();
}

struct Extent {
    uint64_t size;
    bool is_intact;
    /// One of several has no descriptor, and a snapshot's names a parent.
    bool is_whole_disk;
};

Extent flatten_extent(const Content& content, uint64_t start, SparseWriter& writer) {
    constexpr uint32_t compressed = 1 << 16;
    constexpr uint64_t most_grain_sectors = 1 << 14;
    constexpr uint64_t most_table_entries = 1 << 14;
    constexpr uint64_t most_sectors = (8192 * gib) / sector_size;
    std::string header = read_sectors(content, 0, sector_size);
    // A disk that was written as a stream has its real header near its end.
    if (header.size() == sector_size && load<uint64_t>(&header[56]) == UINT64_MAX)
        header = read_sectors(content, content.size() / sector_size - 2, sector_size);
    header.resize(sector_size);
    const bool is_compressed = (load<uint32_t>(&header[8]) & compressed) != 0;
    const auto sectors = load<uint64_t>(&header[12]);
    const auto grain_sectors = load<uint64_t>(&header[20]);
    const uint64_t table_entries = load<uint32_t>(&header[44]);
    if (!header.starts_with("KDMV") || grain_sectors == 0 || grain_sectors > most_grain_sectors ||
        table_entries == 0 || table_entries > most_table_entries)
        throw Trouble(Status::corrupt, "its header is damaged");
    if (sectors > most_sectors - start / sector_size)
        throw Trouble(Status::limit, "the disk in it is larger than 8 TiB");

    const size_t grain_size = grain_sectors * sector_size;
    const uint64_t grains = (sectors + grain_sectors - 1) / grain_sectors;
    const uint64_t tables = (grains + table_entries - 1) / table_entries;
    const std::string directory = read_sectors(content, load<uint64_t>(&header[56]), 4 * tables);
    const std::string descriptor =
        to_lower(read_sectors(content, load<uint64_t>(&header[28]), 8 * sector_size));
    const bool is_whole = directory.size() == 4 * tables;
    for (size_t number = 0; number < directory.size() / 4; ++number) {
        const auto table_sector = load<uint32_t>(&directory[4 * number]);
        if (table_sector <= 1) continue;  // Here and below, 0 and 1 stand for zeros.
        const std::string table = read_sectors(content, table_sector, 4 * table_entries);
        const uint64_t offset = start + number * table_entries * grain_size;
        writer.expect(offset, table.size() / 4 * grain_size, table_entries * grain_size);
        for (size_t entry = 0; entry < table.size() / 4; ++entry) {
            const auto sector = load<uint32_t>(&table[4 * entry]);
            if (sector <= 1) continue;
            const std::string grain =
                (is_compressed ? inflate_grain : read_sectors)(content, sector, grain_size);
            writer.expect(offset + entry * grain_size, grain.size(), grain_size);
            writer.write(offset + entry * grain_size, grain);
        }
    }
    return {sectors * sector_size, is_whole, descriptor.find("parentcid=ffffffff") != std::string::npos};
}

/// VMware calls the extents of a disk NAME-s001.vmdk and so on. 0 for any other path.
uint64_t extent_number(std::string_view path) {
    const size_t mark = path.rfind("-s");
    const uint64_t number = mark == std::string_view::npos ? 0 : number_in<uint32_t>(path.substr(mark + 2));
    return path.ends_with(fmt::format("-s{:03}.vmdk", number)) ? number : 0;
}

std::string first_extent(std::string_view any_extent) {
    return fmt::format("{}-s001.vmdk", any_extent.substr(0, any_extent.rfind("-s")));
}

/// Those of a snapshot are NAME-000001-s001.vmdk and so on.
bool is_of_snapshot(std::string_view extent) {
    const std::string_view name = extent.substr(0, extent.rfind("-s"));
    const std::string_view ending = name.substr(name.rfind('-') + 1);
    return ending.size() == 6 && ending.starts_with('0') && std::ranges::all_of(ending, is_digit);
}

/// Big-endian, and 0 past the end.
uint64_t number_at(std::string_view bytes, size_t offset) {
    return offset + 8 <= bytes.size() ? be64toh(load<uint64_t>(&bytes[offset])) : 0;
}

/// Of the bits that say what a reader of a QCOW must know.
constexpr size_t qcow_features_at = 72;
/// In an entry of either level of its tables.
constexpr uint64_t qcow_offset_mask = 0x00FF'FFFF'FFFF'FE00;

/// None if the entry stands for zeros, and too few bytes if the cluster is damaged.
std::optional<std::string> read_qcow_cluster(const Content& content, uint64_t entry, unsigned cluster_bits) {
    constexpr uint64_t compressed = uint64_t{1} << 62;
    constexpr uint64_t zeros = 1;
    const size_t cluster_size = size_t{1} << cluster_bits;
    if ((entry & compressed) == 0) {
        if ((entry & zeros) != 0 || (entry & qcow_offset_mask) == 0) return std::nullopt;
        return read_sectors(content, (entry & qcow_offset_mask) / sector_size, cluster_size);
    }
    // Above the offset is the number of further sectors, of which the last may hold the next frame too.
    const uint64_t offset_range = compressed >> (cluster_bits - 8);
    const uint64_t sectors = entry % compressed / offset_range + 1;
    std::string buffer;
    const std::string_view packed =
        content.read(std::min(entry % offset_range, content.size()), sectors * sector_size, buffer);
    const size_t frame_size = ZSTD_findFrameCompressedSize(packed.data(), packed.size());
    std::string cluster(cluster_size, '\0');
    if (ZSTD_isError(frame_size) != 0 ||
        ZSTD_decompress(cluster.data(), cluster_size, packed.data(), frame_size) != cluster_size)
        cluster.clear();
    return cluster;
}

}  // namespace

bool is_qcow_with_zstd(const Content& content) {
    constexpr uint64_t names_its_compression = 8;
    const std::string header = read_sectors(content, 0, sector_size);
    return header.size() == sector_size && header[7] == 3 &&
           (number_at(header, qcow_features_at) & names_its_compression) != 0 && header[104] == 1;
}

RawImage flatten_qcow_with_zstd(const Input& input) {
    constexpr uint64_t known_features = 1 | 2 | 8;  // Dirty, marked as corrupt, and the compression.
    const Content& content = input.content;
    const std::string header = read_sectors(content, 0, sector_size);
    const auto cluster_bits = static_cast<uint32_t>(number_at(header, 16));
    const uint64_t size = number_at(header, 24);
    if (number_at(header, 32) >> 32 != 0) throw Trouble(Status::encrypted, "encrypted disks are not opened");
    if ((number_at(header, qcow_features_at) & ~known_features) != 0)
        throw Trouble(Status::unsupported, "it has subclusters, or its data is in another file");
    if (cluster_bits < 9 || cluster_bits > 21) throw Trouble(Status::corrupt, "its header is damaged");
    if (size > 8192 * gib) throw Trouble(Status::limit, "the disk in it is larger than 8 TiB");

    SparseWriter writer(input);
    const size_t cluster_size = size_t{1} << cluster_bits;
    const uint64_t bytes_a_table = cluster_size / 8 * cluster_size;
    const uint64_t tables = (size + bytes_a_table - 1) / bytes_a_table;
    const std::string directory = read_sectors(content, number_at(header, 40) / sector_size, 8 * tables);
    const bool has_parent = number_at(header, 8) != 0;
    const bool is_whole = !has_parent && directory.size() == 8 * tables;
    for (size_t number = 0; number < directory.size() / 8; ++number) {
        const uint64_t table_offset = number_at(directory, 8 * number) & qcow_offset_mask;
        if (table_offset == 0) continue;
        const std::string table = read_sectors(content, table_offset / sector_size, cluster_size);
        const uint64_t offset = number * bytes_a_table;
        writer.expect(offset, table.size() / 8 * cluster_size, bytes_a_table);
        for (size_t entry = 0; entry < table.size() / 8; ++entry) {
            const auto cluster = read_qcow_cluster(content, number_at(table, 8 * entry), cluster_bits);
            if (!cluster) continue;
            writer.expect(offset + entry * cluster_size, cluster->size(), cluster_size);
            writer.write(offset + entry * cluster_size, *cluster);
        }
    }
    return writer.finish(size, is_whole);
}

/// 7z refuses some stream-optimised disks, and would pass all the zeros through a pipe.
RawImage flatten_vmdk(const Input& input, Sink& sink) {
    const uint64_t number = extent_number(input.source);
    if (number > 1 && is_regular_file(first_extent(input.source))) throw later_volume(sink);
    SparseWriter writer(input);
    Extent all = flatten_extent(input.content, 0, writer);
    if (number != 1) return writer.finish(all.size, all.is_intact && all.is_whole_disk);
    for (const std::string& path : volumes_after(input.source)) {
        const File file = File::open_to_read(path);
        writer.make_room_for(file.size());
        sink.allow_seconds(file.size() >> 20);
        const Extent extent = flatten_extent(Content(file, file.size()), all.size, writer);
        all.size += extent.size;
        all.is_intact &= extent.is_intact;
    }
    return writer.finish(all.size, all.is_intact && !is_of_snapshot(input.source));
}

RawImage flatten_with_7z(const Input& input, Sink& sink, const std::string& format) {
    SparseWriter writer(input);
    const uint64_t largest_disk = 64 * gib + writer.room();
    const ProgramFile disk(input);
    Program program({{"7z", "x", "-so", "-t" + format, Program::file_path}, &disk.file()});
    uint64_t size = 0;
    for (std::string_view bytes; !(bytes = program.read()).empty(); size += bytes.size()) {
        if (size > largest_disk) throw too_large();
        if ((size + bytes.size()) / gib > size / gib) sink.allow_seconds(10);
        writer.write(size, bytes);
    }
    if (size == 0) check_7z();
    return writer.finish(size, program.wait() == 0);
}

}  // namespace windrow::formats
