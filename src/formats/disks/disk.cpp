#include "formats/disks/disk.h"

#include <fmt/core.h>

#include <array>
#include <optional>
#include <vector>

#include "base/ascii.h"
#include "formats/common/numbers.h"
#include "formats/common/program.h"
#include "formats/core/archives/archive_reader.h"
#include "formats/disks/file_map.h"
#include "text/charset.h"

// The Sleuth Kit's licences do not combine with the GPL, so its programs are run and nothing is linked.
namespace windrow {
namespace {

constexpr size_t npos = std::string_view::npos;

/// On top of the deadline for the image's size, which may be far less than that of the files in it.
constexpr uint64_t seconds_to_map = 600;

std::string_view take_word(std::string_view& text) {
    text = trim(text);
    const std::string_view word = text.substr(0, text.find(' '));
    text.remove_prefix(word.size());
    return word;
}

/// In sectors.
struct Partition {
    uint64_t first = 0;
    uint64_t last = 0;
};

struct Entry {
    std::string name;
    /// What icat takes.
    std::string address;
    uint64_t size = 0;
    bool is_deleted = false;
    /// Why it has no bytes to read; else ok.
    Outcome obstacle = {};
};

bool remove_suffix(std::string_view& text, std::string_view suffix) {
    if (!text.ends_with(suffix)) return false;
    text.remove_suffix(suffix.size());
    return true;
}

/// Reads a line of `fls -m`: 0|NAME|ADDRESS|MODE|USER|GROUP|SIZE and four times. None if it is no file.
std::optional<Entry> read_entry(std::string_view line) {
    std::array<std::string_view, 9> fields;
    for (size_t index = fields.size(); index-- > 0;) {
        const size_t bar = line.rfind('|');
        if (bar == npos) return std::nullopt;
        fields[index] = line.substr(bar + 1);
        line = line.substr(0, bar);
    }
    // The mode starts with the type that the folder gives and the one that the file has, as in "r/r".
    const std::string_view mode = fields[1];
    if (!line.starts_with("0|/") || mode.size() < 3) return std::nullopt;
    std::string_view name = line.substr(3);
    const bool is_reused = remove_suffix(name, " (deleted-realloc)");
    const bool is_deleted = is_reused || remove_suffix(name, " (deleted)");
    const char type = is_reused || mode[2] == '-' ? mode[0] : mode[2];
    const std::string_view address = fields[0];
    // An address in NTFS also says which attribute it is, and 128 is for data.
    const bool is_stream = address.find("-128-") != npos;
    if (name.ends_with(" ($FILE_NAME)") || name.ends_with(" (Volume Label Entry)") || type == 'v' ||
        type == 'V' || (type == 'd' && !is_stream))
        return std::nullopt;
    // The file system's own tables, which may be as large as the disk.
    constexpr uint64_t first_own_file = 16;
    if (name.starts_with("$Extend/") || name == "$ALLOC_BITMAP" || name == "$UPCASE_TABLE" ||
        (name.starts_with('$') && name.find('/') == npos && number_in<uint64_t>(address) < first_own_file))
        return std::nullopt;

    Entry entry{{}, std::string(address), number_in<uint64_t>(fields[4]), is_deleted};
    if (entry.size == 0 && name.starts_with("$OrphanFiles/OrphanFile-"))
        return std::nullopt;  // No name, no bytes.
    if (is_reused || (is_deleted && entry.size == 0)) {
        entry.obstacle = {Status::corrupt, "it was deleted, and only its name is left"};
    } else if (type == 'l') {
        const size_t arrow = name.find(" -> ");
        entry.obstacle = {Status::unsupported, "a symbolic link"};
        if (arrow != npos) entry.obstacle.reason += " to " + to_utf8(name.substr(arrow + 4));
        name = name.substr(0, arrow);
    } else if (type != 'r' && type != '-' && !is_stream) {
        entry.obstacle = {Status::unsupported, "a device, pipe or socket"};
    }
    entry.name = name.empty() ? "file-" + entry.address : to_utf8(name);
    return entry;
}

class DiskReader {
  public:
    DiskReader(const DiskImage& image, Sink& sink) : image_(image), sink_(sink) {}

    bool read() {
        if (!read_file_system({}, {})) {
            const std::vector<Partition> partitions = list_partitions();
            if (partitions.empty()) return false;
            for (size_t index = 0; index < partitions.size(); ++index) {
                const std::string name = fmt::format("partition-{}", index + 1);
                if (!read_file_system(partitions[index], name + "/")) give_partition(partitions[index], name);
            }
        }
        sink_.declare_children(children_);
        throw_if_damaged(outcome_, children_ > 0);
        return true;
    }

  private:
    Program start(std::vector<std::string> arguments, const std::string& last = {}) const {
        // Each run opens the image anew, however little it then reads.
        sink_.allow_seconds(1);
        arguments.insert(arguments.end(), {"-i", image_.format, image_.path});
        if (!last.empty()) arguments.push_back(last);
        return Program({arguments, image_.file});
    }

    static bool succeeded(Program& program) {
        try {
            return program.wait() == 0;
        } catch (const Trouble&) {
            return false;
        }
    }

    /// Reads lines such as "002:  000:000   0000002048   0000004095   0000002048   Linux (0x83)".
    std::vector<Partition> list_partitions() {
        std::vector<Partition> partitions;
        Program program = start({"mmls", "-a"});
        while (const std::optional<std::string> line = program.read_line()) {
            std::string_view rest = *line;
            if (rest.starts_with("Units are in ")) sector_size_ = number_in<uint64_t>(rest.substr(13));
            const std::string_view number = take_word(rest);
            if (!number.ends_with(':') || !is_digit(number[0])) continue;
            take_word(rest);
            const Partition partition{number_in<uint64_t>(take_word(rest)),
                                      number_in<uint64_t>(take_word(rest))};
            if (partition.first > 0 && partition.first <= partition.last) partitions.push_back(partition);
        }
        return partitions;
    }

    bool read_file_system(Partition partition, const std::string& prefix) {
        const std::string offset = std::to_string(partition.first);
        const std::string sector_size = std::to_string(sector_size_);
        Program listing = start({"fls", "-r", "-m", "/", "-b", sector_size, "-o", offset});
        bool has_lines = false;
        for (; const std::optional<std::string> line = listing.read_line(); has_lines = true) {
            const std::optional<Entry> entry = read_entry(*line);
            if (!entry) continue;
            sink_.begin_child(
                {.locator = ++children_, .name = prefix + entry->name, .is_recovered = entry->is_deleted});
            if (!entry->obstacle.ok() || entry->size == 0) {
                sink_.end_child(entry->obstacle);
                continue;
            }
            if (const std::optional<std::string> bytes = read_directly(partition, *entry)) {
                sink_.child_bytes(*bytes);
                sink_.end_child({});
                continue;
            }
            Program program = start({"icat", "-b", sector_size, "-o", offset}, entry->address);
            sink_.end_child(give_output(program, entry->size));
        }
        const bool is_whole = succeeded(listing);
        if (!is_whole && has_lines) outcome_ = {Status::partial, "a file system in it is damaged"};
        return is_whole || has_lines;
    }

    std::optional<std::string> read_directly(Partition partition, const Entry& entry) {
        // The map costs a pass over all the data, which a few files do not repay.
        constexpr uint64_t few_files = 20;
        if (children_ <= few_files || entry.name.find(':') != npos) return std::nullopt;
        if (!map_) {
            sink_.allow_seconds(seconds_to_map);
            map_.emplace(image_);
        }
        return map_->read(partition.first * sector_size_, number_in<uint64_t>(entry.address), entry.size);
    }

    void give_partition(Partition partition, const std::string& name) {
        Program program = start({"img_cat", "-b", std::to_string(sector_size_), "-s",
                                 std::to_string(partition.first), "-e", std::to_string(partition.last)});
        sink_.begin_child({++children_, name, true});
        sink_.end_child(give_output(program, (partition.last - partition.first + 1) * sector_size_));
    }

    Outcome give_output(Program& program, uint64_t expected_size) {
        uint64_t size = 0;
        for (std::string_view bytes; !(bytes = program.read()).empty(); size += bytes.size())
            sink_.child_bytes(bytes);
        if (succeeded(program) && size >= expected_size) return {};
        return {size > 0 ? Status::partial : Status::corrupt, "the image does not hold all its data"};
    }

    const DiskImage& image_;
    Sink& sink_;
    uint64_t sector_size_ = 512;
    uint64_t children_ = 0;
    std::optional<FileMap> map_;
    Outcome outcome_;
};

}  // namespace

bool read_disk(const DiskImage& image, Sink& sink) {
    return DiskReader(image, sink).read();
}

}  // namespace windrow
