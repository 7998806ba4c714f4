#include <fmt/core.h>

#include <optional>
#include <unordered_set>

#include "base/bytes.h"
#include "formats/archives/formats.h"
#include "formats/builtin/archives/seven_zip.h"

namespace windrow::formats {
namespace {

constexpr uint64_t sector_size = 2048;
/// A session's volume descriptors start this many sectors into it.
constexpr uint64_t first_descriptor = 16;
constexpr uint64_t most_descriptors = 16;
constexpr size_t place_of_volume_size = 80;

bool has_udf(const Content& content) {
    std::string buffer;
    for (uint64_t sector = first_descriptor; sector < first_descriptor + most_descriptors; ++sector) {
        if (content.read(sector * sector_size + 1, 4, buffer) == "NSR0") return true;
    }
    return false;
}

/// From the sector of one session's first descriptor, that of the next.
std::optional<uint64_t> next_session(const Content& content, uint64_t descriptor) {
    // On a CD, 11,400 sectors lie between two sessions.
    constexpr uint64_t widest_gap = 32'768;
    constexpr size_t place_of_root = 158;
    std::string buffer;
    const std::string_view own = content.read(descriptor * sector_size, sector_size, buffer);
    if (own.size() < sector_size) return std::nullopt;
    // Some writers count the size from the session's start, and some from the disc's.
    const uint64_t size = load<uint32_t>(&own[place_of_volume_size]);
    for (const uint64_t end : {size, descriptor - first_descriptor + size}) {
        const uint64_t last = std::min(end + widest_gap, content.size() / sector_size);
        for (uint64_t sector = std::max(end, descriptor + 1); sector < last; ++sector) {
            const std::string_view next = content.read(sector * sector_size, place_of_root + 4, buffer);
            // An image that is only a file on the disc counts its sectors from its own start.
            if (next.starts_with("\1CD001") && load<uint32_t>(&next[place_of_root]) > sector) return sector;
        }
    }
    return std::nullopt;
}

/// The start of the disc as a drive shows it, with a later session's descriptors in place of the first's.
std::string head_for_session(const Content& content, uint64_t descriptor) {
    std::string buffer;
    std::string head(first_descriptor * sector_size, '\0');
    const auto sectors = static_cast<uint32_t>(content.size() / sector_size);
    for (uint64_t at = descriptor; at < descriptor + most_descriptors; ++at) {
        std::string sector(content.read(at * sector_size, sector_size, buffer));
        if (sector.size() < sector_size || sector.substr(1, 5) != "CD001") break;
        const bool is_of_a_volume = sector[0] == 1 || sector[0] == 2;
        if (is_of_a_volume) sector.replace(place_of_volume_size, sizeof sectors, bytes_of(sectors));
        head += sector;
    }
    return head;
}

int enable_without_joliet(archive* reader) {
    archive_read_support_format_iso9660(reader);
    return archive_read_set_format_option(reader, "iso9660", "joliet", nullptr);
}

/// Without Rock Ridge, libarchive prefers the Joliet tree.
int enable_without_rock_ridge(archive* reader) {
    archive_read_support_format_iso9660(reader);
    return archive_read_set_format_option(reader, "iso9660", "rockridge", nullptr);
}

/// A disc has a directory tree for each kind of system, and a file may be left out of some.
void give_files_of_other_trees(const Content& content, uint64_t& entries, Sink& sink) {
    std::unordered_set<uint64_t> places;
    for (ArchiveReader reader(content, archive_read_support_format_iso9660); reader.next();) {
        if (reader.size() > 0) places.insert(reader.position());
    }
    for (const ArchiveReader::Setup setup : {enable_without_joliet, enable_without_rock_ridge}) {
        for (ArchiveReader reader(content, setup); reader.next();) {
            if (!reader.is_folder() && reader.size() > 0 && places.insert(reader.position()).second)
                reader.give_entry(sink, ++entries);
        }
    }
}

}  // namespace

void parse_disc(const Input& input, Sink& sink) {
    constexpr int most_sessions = 99;
    const Content& content = input.content;
    // Where a disc has both, its ISO 9660 part may hold no more than a note that says to use UDF.
    if (has_udf(content)) return read_with_7z(input, sink, "udf");
    auto [entries, outcome] = give_members(content, archive_read_support_format_iso9660, sink);
    std::optional<uint64_t> descriptor = first_descriptor;
    for (int session = 2; (descriptor = next_session(content, *descriptor)); ++session) {
        if (session > most_sessions) throw Trouble(Status::limit, "it has more than 99 sessions");
        ArchiveReader reader(head_for_session(content, *descriptor), content,
                             archive_read_support_format_iso9660);
        while (reader.next()) {
            // A session lists the files of earlier ones too.
            const bool is_older = reader.position() < (*descriptor - first_descriptor) * sector_size;
            if (reader.is_folder() || (is_older && reader.size() > 0)) continue;
            Child child = reader.child(++entries);
            child.name = fmt::format("session-{}/{}", session, child.name);
            sink.begin_child(child);
            sink.end_child(reader.give_bytes(sink));
        }
        if (outcome.ok()) outcome = reader.outcome();
    }
    if (outcome.ok()) give_files_of_other_trees(content, entries, sink);
    throw_if_damaged(outcome, entries > 0);
}

}  // namespace windrow::formats
