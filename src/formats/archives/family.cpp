#include "formats/family.h"

#include <archive.h>

#include <array>

#include "formats/archives/formats.h"
#include "formats/core/archives/archive_reader.h"
#include "formats/core/archives/seven_zip.h"
#include "formats/core/archives/volumes.h"

namespace windrow {
namespace {

template <ArchiveReader::Setup EnableFilter>
void parse_stream(const Input& input, Sink& sink) {
    read_compressed(input, sink, enable_stream<EnableFilter>);
}

/// ar keeps its tables of symbols and of long names as members.
bool is_table(std::string_view name) {
    return name == "/" || name == "//" || name == "/SYM64/" || name.starts_with("__.SYMDEF");
}

template <ArchiveReader::Setup EnableFormat>
void parse_members(const Input& input, Sink& sink) {
    ArchiveReader reader(input.content, EnableFormat);
    uint64_t entries = 0;
    while (reader.next()) {
        if (EnableFormat != archive_read_support_format_ar || !is_table(reader.raw_name()))
            reader.give_entry(sink, ++entries);
    }
    throw_if_damaged(reader.outcome(), entries > 0);
}

void parse_7z(const Input& input, Sink& sink) {
    const std::vector<std::string> volumes = split_set(input, ".001");
    read_with_7z(input, sink, volumes.empty() ? "7z" : "7z.split", volumes);
}

/// Where a disc has both, its ISO 9660 part may hold no more than a note that says to use UDF.
void parse_disc(const Input& input, Sink& sink) {
    constexpr uint64_t sector_size = 2048;
    std::string buffer;
    for (uint64_t sector = 16; sector < 32; ++sector) {
        if (input.content.read(sector * sector_size + 1, 4, buffer) == "NSR0")
            return read_with_7z(input, sink, "udf");
    }
    parse_members<archive_read_support_format_iso9660>(input, sink);
}

// clang-format off
constexpr auto formats = std::to_array<Format>({
    {"application/x-7z-compressed", parse_7z},
    {"application/vnd.rar", parse_rar},
    {"application/vnd.ms-cab-compressed", parse_members<archive_read_support_format_cab>},
    {"application/x-ms-wim", [](const Input& input, Sink& sink) { read_with_7z(input, sink, "wim"); }},
    {"application/x-xar", [](const Input& input, Sink& sink) { read_with_7z(input, sink, "xar"); }},
    {"application/x-iso9660-image", parse_disc},
    {"application/x-archive", parse_members<archive_read_support_format_ar>},
    {"application/x-cpio", parse_members<archive_read_support_format_cpio>},
    {"application/x-lzh-compressed", parse_members<archive_read_support_format_lha>},
    {"application/x-compress", parse_stream<archive_read_support_filter_compress>},
    {"application/x-lz4", parse_stream<archive_read_support_filter_lz4>},
    {"application/x-lzip", parse_stream<archive_read_support_filter_lzip>},
    {"application/x-lzma", parse_stream<archive_read_support_filter_lzma>},
});
// clang-format on

}  // namespace
}  // namespace windrow

void windrow_list_formats(std::span<const windrow::Format>* formats) {
    *formats = windrow::formats;
}
