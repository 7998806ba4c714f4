#include <archive.h>

#include "formats/builtin/archives/archive_reader.h"
#include "formats/builtin/formats.h"

namespace windrow::formats {
namespace {

int enable_tar(archive* reader) {
    archive_read_support_format_tar(reader);
    // Else all that follows the first end marker is ignored.
    return archive_read_set_format_option(reader, "tar", "read_concatenated_archives", "1");
}

void read_members(ArchiveReader& reader, Sink& sink) {
    uint64_t entries = 0;
    while (reader.next()) reader.give_entry(sink, ++entries);
    throw_if_damaged(reader.outcome(), entries > 0);
    if (reader.ended_abruptly())
        throw Trouble(Status::partial, "its end marker is missing, so it may be cut short");
}

}  // namespace

void read_tar(ByteSource source, Sink& sink) {
    ArchiveReader reader(std::move(source), enable_tar);
    read_members(reader, sink);
}

void parse_tar(const Input& input, Sink& sink) {
    ArchiveReader reader(input.content, enable_tar);
    read_members(reader, sink);
}

}  // namespace windrow::formats
