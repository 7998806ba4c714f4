#include "formats/disks/disk.h"

#include <fmt/core.h>

#include "formats/builtin/archives/archive_reader.h"
#include "formats/disks/file_map.h"
#include "formats/disks/listing.h"
#include "formats/disks/partitions.h"
#include "formats/disks/volume.h"
#include "formats/sdk/numbers.h"

namespace windrow::formats {
namespace {

/// On top of the deadline for the image's size, which may be far less than that of the files in it.
constexpr uint64_t seconds_to_map = 600;

Outcome cut_short() {
    return {Status::partial, "it is cut short, or a volume is missing"};
}

Outcome lacks_data(Status status = Status::partial) {
    return {status, "the image does not hold all its data"};
}

bool succeeded(Program& program) {
    try {
        return program.wait() == 0;
    } catch (const Trouble&) {
        return false;
    }
}

class DiskReader {
  public:
    DiskReader(const DiskImage& image, const Input& input, Sink& sink)
        : image_(image),
          input_(input),
          sink_(sink),
          disk_(open_disk(image)),
          gaps_(image.gaps),
          outcome_(image.damage) {}

    bool read() {
        // Gaps change no child's bytes, so fetching one need not wait for the search.
        if (input_.scope != Scope::chosen) disk_->find_gaps(gaps_, sink_);
        if (gaps_.overlap(disk_->size() - 1, disk_->size())) note(cut_short());
        if (!gaps_.empty()) note({Status::partial, "some of its data is missing or has a wrong checksum"});
        const Partition whole{0, disk_->size()};
        const bool is_found =
            read_file_system(whole, {}) || give_if_for_7z(whole, "volume") || read_partitions();
        if (is_found) sink_.declare_children(children_);
        throw_if_damaged(outcome_, children_ > 0);
        return is_found;
    }

  private:
    /// The first trouble is the likeliest cause of the rest.
    void note(const Outcome& outcome) {
        if (outcome_.ok() && !is_in_deleted_partition_) outcome_ = outcome;
    }

    Program start(const Partition& partition, std::vector<std::string> arguments,
                  const std::string& last = {}) const {
        // Each run opens the image anew, however little it then reads.
        sink_.allow_seconds(1);
        arguments.insert(arguments.end(), {"-b", std::to_string(partition.sector_size)});
        if (const uint64_t sector = partition.begin / partition.sector_size; sector > 0)
            arguments.insert(arguments.end(),
                             {arguments[0] == "img_cat" ? "-s" : "-o", std::to_string(sector)});
        return image_.start(arguments, last);
    }

    bool read_partitions() {
        sink_.allow_seconds(2);
        std::vector<Partition> partitions = list_partitions(image_);
        if (std::vector<Partition> large = partitions_in_large_sectors(image_, *disk_, partitions);
            !large.empty())
            partitions = std::move(large);
        if (is_cut_short(*disk_, partitions)) note(cut_short());
        read_listed(partitions);
        const bool has_unlisted = read_unlisted(partitions);
        // What was found may be a mere file within a file system that is damaged or of another kind.
        if (partitions.empty() && has_unlisted)
            note({Status::partial, "no partition table lists the file systems in it"});
        return !partitions.empty() || has_unlisted;
    }

    void read_listed(const std::vector<Partition>& partitions) {
        for (size_t index = 0; index < partitions.size(); ++index) {
            const std::string name = fmt::format("partition-{}", index + 1);
            if (!read_file_system(partitions[index], name + "/")) give_partition(partitions[index], name);
        }
    }

    bool read_unlisted(const std::vector<Partition>& listed) {
        // Each false start costs a run of fls.
        constexpr int most_failures = 1000;
        int failures = 0;
        int found = 0;
        is_in_deleted_partition_ = !listed.empty();
        find_unlisted_volumes(*disk_, listed, sink_, [&](const Partition& place) {
            const std::string name = fmt::format("unlisted-{}", found + 1);
            const bool is_read =
                failures < most_failures && (read_file_system(place, name + "/") ||
                                             (place.end <= disk_->size() && give_if_for_7z(place, name)));
            ++(is_read ? found : failures);
            return is_read;
        });
        is_in_deleted_partition_ = false;
        return found > 0;
    }

    bool read_file_system(const Partition& partition, const std::string& prefix) {
        const Volume volume = volume_at(*disk_, partition.begin).value_or(Volume());
        Program program = start(partition, {"fls", volume.has_dot_entries ? "-ra" : "-r", "-m", "/"});
        Listing listing(volume.has_dot_entries);
        bool has_lines = false;
        for (; const std::optional<std::string> line = program.read_line(); has_lines = true) {
            const std::optional<Entry> entry = listing.read(*line);
            if (!entry) continue;
            begin_child({.name = prefix + entry->name, .is_recovered = entry->is_deleted});
            sink_.end_child(!entry->obstacle.ok() || entry->size == 0 ? entry->obstacle
                                                                      : give_file(partition, *entry));
        }
        const bool is_whole = succeeded(program);
        if (!is_whole && !has_lines) return false;
        if (partition.begin + volume.size > disk_->size()) note(cut_short());
        if (!is_whole) note({Status::partial, "a file system in it is damaged"});
        if (!listing.damaged_folder().empty())
            note({Status::partial,
                  fmt::format("the folder {}{} is damaged", prefix, listing.damaged_folder())});
        return true;
    }

    void begin_child(Child child) {
        child.locator = ++children_;
        child.is_recovered |= is_in_deleted_partition_;
        sink_.begin_child(child);
    }

    Outcome give_file(const Partition& partition, const Entry& entry) {
        // The map costs a pass over all the data, which a few files do not repay.
        constexpr uint64_t few_files = 20;
        if (!map_ && (children_ > few_files || !gaps_.empty())) {
            sink_.allow_seconds(seconds_to_map);
            map_.emplace(image_, *disk_, gaps_);
        }
        const FileMap::Key key{partition.begin, number_in<uint64_t>(entry.address), entry.size};
        const bool may_be_stream = entry.name.find(':') != std::string::npos;
        if (const auto bytes = map_ && !may_be_stream ? map_->read(key) : std::nullopt) {
            sink_.child_bytes(*bytes);
        } else {
            Program program = start(partition, {"icat"}, entry.address);
            if (Outcome outcome = give_output(program, entry.size); !outcome.ok()) return outcome;
        }
        return map_ && map_->has_gap(key) ? lacks_data() : Outcome();
    }

    /// The child is then a raw image in one file, as 7z needs it.
    bool give_if_for_7z(const Partition& partition, const std::string& name) {
        const bool is_for_7z = volume_at(*disk_, partition.begin).value_or(Volume()).has_large_clusters;
        if (is_for_7z) give_partition(partition, name);
        return is_for_7z;
    }

    void give_partition(const Partition& partition, const std::string& name) {
        Program program =
            start(partition, {"img_cat", "-e", std::to_string(partition.end / partition.sector_size - 1)});
        begin_child({.name = name, .name_is_made_up = true});
        const Outcome outcome = give_output(program, partition.end - partition.begin);
        sink_.end_child(outcome.ok() && gaps_.overlap(partition.begin, partition.end) ? lacks_data()
                                                                                      : outcome);
        if (partition.end > disk_->size()) note(cut_short());
    }

    Outcome give_output(Program& program, uint64_t expected_size) {
        uint64_t size = 0;
        for (std::string_view bytes; !(bytes = program.read()).empty(); size += bytes.size())
            sink_.child_bytes(bytes);
        if (succeeded(program) && size >= expected_size) return {};
        return lacks_data(size > 0 ? Status::partial : Status::corrupt);
    }

    const DiskImage& image_;
    const Input& input_;
    Sink& sink_;
    std::unique_ptr<DiskBytes> disk_;
    Gaps gaps_;
    std::optional<FileMap> map_;
    uint64_t children_ = 0;
    /// Its files are recovered ones, and its damage is none of the disk's.
    bool is_in_deleted_partition_ = false;
    Outcome outcome_;
};

}  // namespace

bool read_disk(const DiskImage& image, const Input& input, Sink& sink) {
    return DiskReader(image, input, sink).read();
}

}  // namespace windrow::formats
