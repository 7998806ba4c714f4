#include "formats/disks/listing.h"

#include <array>

#include "extract/charset/charset.h"
#include "formats/sdk/numbers.h"

namespace windrow::formats {
namespace {

constexpr size_t npos = std::string_view::npos;

bool remove_suffix(std::string_view& text, std::string_view suffix) {
    if (!text.ends_with(suffix)) return false;
    text.remove_suffix(suffix.size());
    return true;
}

bool is_dot_entry(std::string_view path) {
    const std::string_view name = path.substr(path.rfind('/') + 1);
    return name == "." || name == "..";
}

}  // namespace

/// A line is 0|NAME|ADDRESS|MODE|USER|GROUP|SIZE and then ACCESSED|MODIFIED|CHANGED|CREATED.
std::optional<Entry> Listing::read(std::string_view line) {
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
    const auto size = number_in<uint64_t>(fields[4]);
    const bool lacks_record = !is_deleted && mode[2] == '-' && size == 0;

    const bool is_dot =
        has_dot_entries_ && is_dot_entry(mode[2] == 'l' ? name.substr(0, name.find(" -> ")) : name);
    if (!is_dot && damaged_folder_.empty()) damaged_folder_ = unproven_folder_;
    unproven_folder_.clear();
    if (is_dot) return std::nullopt;
    // A small folder of ext4 may lie in its inode, and then has no dot entries and no whole sectors.
    if (type == 'd' && !is_deleted && !name.starts_with("$OrphanFiles/") &&
        (lacks_record || (has_dot_entries_ && size % 512 == 0)))
        unproven_folder_ = extract::to_utf8(name);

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

    Entry entry{{}, std::string(address), size, is_deleted};
    if (entry.size == 0 && name.starts_with("$OrphanFiles/OrphanFile-"))
        return std::nullopt;  // No name, no bytes.
    // A record that was used again has the times of another file.
    if (!is_reused) {
        entry.times = {.modified = number_in<int64_t>(fields[6]),
                       .created = number_in<int64_t>(fields[8]),
                       .accessed = number_in<int64_t>(fields[5])};
    }
    if (is_reused || (is_deleted && entry.size == 0)) {
        entry.obstacle = {Status::corrupt, "it was deleted, and only its name is left"};
    } else if (lacks_record) {
        entry.obstacle = {Status::corrupt, "its record in the file system is damaged"};
    } else if (type == 'l') {
        const size_t arrow = name.find(" -> ");
        entry.obstacle = {Status::unsupported, "a symbolic link"};
        if (arrow != npos) entry.obstacle.reason += " to " + extract::to_utf8(name.substr(arrow + 4));
        name = name.substr(0, arrow);
    } else if (type != 'r' && type != '-' && !is_stream) {
        entry.obstacle = {Status::unsupported, "a device, pipe or socket"};
    }
    entry.name = name.empty() ? "file-" + entry.address : extract::to_utf8(name);
    return entry;
}

}  // namespace windrow::formats
