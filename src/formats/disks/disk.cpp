#include "formats/disks/disk.h"

#include <fmt/core.h>

#include "extract/identify/recycle_bin.h"
#include "formats/builtin/archives/archive_reader.h"
#include "formats/builtin/text/readable_strings.h"
#include "formats/disks/entry_times.h"
#include "formats/disks/file_map.h"
#include "formats/disks/free_space.h"
#include "formats/disks/listing.h"
#include "formats/disks/partitions.h"
#include "formats/disks/slack.h"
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

/// A file system that is being read.
struct FileSystem {
    Partition partition;
    Volume volume;
    /// What the names of its files start with.
    std::string prefix;
};

struct FileRead {
    Outcome outcome = {};
    /// Where the file ends in the disk, if that is known.
    std::optional<uint64_t> end = {};
};

using TakeBytes = std::function<void(std::string_view)>;

Outcome read_output(Program& program, uint64_t expected_size, const TakeBytes& take) {
    uint64_t size = 0;
    for (std::string_view bytes; !(bytes = program.read()).empty(); size += bytes.size()) take(bytes);
    if (succeeded(program) && size >= expected_size) return {};
    return lacks_data(size > 0 ? Status::partial : Status::corrupt);
}

/// The folder of the Recycle Bin that the file seems to belong to, with its last '/'.
std::optional<std::string> bin_folder_of(const std::string& name) {
    const std::optional<extract::PlaceInBin> place = extract::find_place_in_bin(name);
    if (!place && !extract::names_recycle_index(name)) return std::nullopt;
    const std::string& index = place ? place->index : name;
    return index.substr(0, index.rfind('/') + 1);
}

class DiskReader {
  public:
    DiskReader(const DiskImage& image, const Input& input, Sink& sink)
        : image_(image),
          input_(input),
          sink_(sink),
          disk_(open_disk(image)),
          gaps_(image.gaps),
          free_space_(image, *disk_, sink),
          slack_(image, *disk_, sink),
          outcome_(image.damage) {}

    bool read() {
        const std::vector<FieldValue> record = disk_->acquisition_record();
        for (const FieldValue& value : record) sink_.value(value.field, value.text);
        // Gaps change no child's bytes, so fetching one need not wait for the search.
        if (input_.scope != Scope::chosen) disk_->find_gaps(gaps_, sink_);
        if (gaps_.overlap(disk_->size() - 1, disk_->size())) note(cut_short());
        if (!gaps_.empty()) note({Status::partial, "some of its data is missing or has a wrong checksum"});
        const Partition whole{0, disk_->size()};
        const bool is_found =
            read_file_system(whole, {}) || give_if_for_7z(whole, "volume") || read_partitions();
        const uint64_t children = children_ + give_deleted_data();
        if (is_found) sink_.declare_children(children);
        // The caller looks for strings only in an item that has given no text.
        if (!record.empty() && children == 0 && (!is_found || !outcome_.ok()) &&
            input_.scope != Scope::chosen)
            give_readable_strings(input_, sink_);
        throw_if_damaged(outcome_, children > 0);
        if (!is_found && children > 0)
            throw Trouble(Status::partial,
                          "no file system that can be read was found in it, so it was only carved");
        return is_found;
    }

  private:
    /// The first trouble is the likeliest cause of the rest.
    void note(const Outcome& outcome) {
        if (outcome_.ok() && !is_in_deleted_partition_) outcome_ = outcome;
    }

    bool is_wanted(uint64_t locator) const {
        return input_.scope != Scope::chosen || std::ranges::binary_search(input_.chosen, locator);
    }

    uint64_t give_deleted_data() {
        const uint64_t slacks = slack_.give();
        if (!input_.deleted.carve) return slacks;
        const CarvingResult carved = free_space_.carve(input_);
        note(carved.outcome);
        return slacks + carved.files;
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
        const FileSystem system{partition, volume, prefix};
        Program program =
            start_on(image_, partition, sink_, {"fls", volume.has_dot_entries ? "-ra" : "-r", "-m", "/"});
        Listing listing(volume.has_dot_entries);
        bool has_lines = false;
        // The files of a Recycle Bin wait until all its index files are known.
        std::optional<std::string> bin;
        std::vector<Entry> waiting;
        for (; const std::optional<std::string> line = program.read_line(); has_lines = true) {
            std::optional<Entry> entry = listing.read(*line);
            if (!entry) continue;
            if (!bin || !entry->name.starts_with(*bin)) {
                give_entries(system, std::exchange(waiting, {}));
                bin = bin_folder_of(entry->name);
            }
            waiting.push_back(std::move(*entry));
        }
        give_entries(system, waiting);
        const bool is_whole = succeeded(program);
        if (!is_whole && !has_lines) return false;
        if (partition.begin + volume.size > disk_->size()) note(cut_short());
        if (!is_whole) note({Status::partial, "a file system in it is damaged"});
        if (!listing.damaged_folder().empty())
            note({Status::partial,
                  fmt::format("the folder {}{} is damaged", prefix, listing.damaged_folder())});
        // All of a deleted partition is free space.
        if (input_.deleted.carve && !is_in_deleted_partition_) {
            Partition used = partition;
            if (volume.size > 0) used.end = std::min(used.end, used.begin + volume.size);
            if (!free_space_.add_file_system(used))
                note({Status::partial, "not all the unallocated space of a file system in it can be found"});
        }
        return true;
    }

    void begin_child(Child child) {
        child.locator = ++children_;
        child.is_recovered |= is_in_deleted_partition_;
        sink_.begin_child(child);
    }

    void give_entries(const FileSystem& system, const std::vector<Entry>& entries) {
        extract::RecycleBins bins;
        for (const Entry& entry : entries) {
            if (input_.scope == Scope::chosen || !extract::names_recycle_index(entry.name) ||
                !entry.obstacle.ok() || entry.size > extract::largest_recycle_index)
                continue;
            std::string index;
            read_file(system, entry, [&](std::string_view bytes) { index += bytes; });
            bins.add_index(entry.name, index);
        }
        for (const Entry& entry : entries) {
            begin_child({.name = system.prefix + entry.name,
                         .is_recovered = entry.is_deleted,
                         .times = times_in_utc(entry, system.volume, system.partition.begin, *disk_),
                         .values = bins.describe(entry.name)});
            sink_.end_child(!entry.obstacle.ok() || entry.size == 0 ? entry.obstacle
                                                                    : give_file(system, entry));
        }
    }

    Outcome give_file(const FileSystem& system, const Entry& entry) {
        const bool is_in_free_space = entry.is_deleted || is_in_deleted_partition_;
        FileRead read;
        if (is_wanted(children_)) {
            std::optional<UnpaddedDigest> digest;
            if (is_in_free_space && input_.deleted.carve && input_.scope != Scope::chosen) digest.emplace();
            read = read_file(system, entry, [&](std::string_view bytes) {
                sink_.child_bytes(bytes);
                if (digest) digest->update(bytes);
            });
            if (digest) free_space_.add_recovered(digest->finish());
        }
        if (input_.deleted.slack && !is_in_free_space && is_wanted(slack_bit | children_)) {
            slack_.add({children_, system.prefix + entry.name, system.partition, entry.address, entry.size,
                        system.volume.cluster_size, read.end});
        }
        return read.outcome;
    }

    FileRead read_file(const FileSystem& system, const Entry& entry, const TakeBytes& take) {
        // The map costs a pass over all the data, which a few files do not repay.
        constexpr uint64_t few_files = 20;
        if (!map_ && (++files_read_ > few_files || !gaps_.empty())) {
            sink_.allow_seconds(seconds_to_map);
            map_.emplace(image_, *disk_, gaps_);
        }
        const FileMap::Key key{system.partition.begin, number_in<uint64_t>(entry.address), entry.size};
        const Outcome by_map = map_ && map_->has_gap(key) ? lacks_data() : Outcome();
        const bool may_be_stream = entry.name.find(':') != std::string::npos;
        if (const auto bytes = map_ && !may_be_stream ? map_->read(key) : std::nullopt) {
            take(*bytes);
            return {by_map, map_->end_of(key)};
        }
        Program program = start_on(image_, system.partition, sink_, {"icat"}, entry.address);
        const Outcome outcome = read_output(program, entry.size, take);
        return {outcome.ok() ? by_map : outcome};
    }

    /// The child is then a raw image in one file, as 7z needs it.
    bool give_if_for_7z(const Partition& partition, const std::string& name) {
        const bool is_for_7z = volume_at(*disk_, partition.begin).value_or(Volume()).has_large_clusters;
        if (is_for_7z) give_partition(partition, name);
        return is_for_7z;
    }

    void give_partition(const Partition& partition, const std::string& name) {
        free_space_.set_aside(partition.begin, partition.end);
        begin_child({.name = name, .name_is_made_up = true});
        if (!is_wanted(children_)) return sink_.end_child({});
        Program program =
            start_on(image_, partition, sink_,
                     {"img_cat", "-e", std::to_string(partition.end / partition.sector_size - 1)});
        const Outcome outcome = read_output(program, partition.end - partition.begin,
                                            [&](std::string_view bytes) { sink_.child_bytes(bytes); });
        sink_.end_child(outcome.ok() && gaps_.overlap(partition.begin, partition.end) ? lacks_data()
                                                                                      : outcome);
        if (partition.end > disk_->size()) note(cut_short());
    }

    const DiskImage& image_;
    const Input& input_;
    Sink& sink_;
    std::unique_ptr<DiskBytes> disk_;
    Gaps gaps_;
    std::optional<FileMap> map_;
    FreeSpace free_space_;
    SlackList slack_;
    /// Slack and carved files aside.
    uint64_t children_ = 0;
    uint64_t files_read_ = 0;
    /// Its files are recovered ones, and its damage is none of the disk's.
    bool is_in_deleted_partition_ = false;
    Outcome outcome_;
};

}  // namespace

bool read_disk(const DiskImage& image, const Input& input, Sink& sink) {
    return DiskReader(image, input, sink).read();
}

}  // namespace windrow::formats
