#include "formats/sdk/format_module.h"

#include <archive.h>

#include <array>

#include "extract/charset/charset.h"
#include "formats/archives/formats.h"
#include "formats/builtin/archives/archive_reader.h"
#include "formats/builtin/archives/seven_zip.h"
#include "formats/builtin/archives/volumes.h"

namespace windrow::formats {
namespace {

template <ArchiveReader::Setup EnableFilter>
void parse_stream(const Input& input, Sink& sink) {
    read_compressed(input, sink, enable_stream<EnableFilter>);
}

template <ArchiveReader::Setup EnableFormat>
void parse_members(const Input& input, Sink& sink) {
    const auto [entries, outcome] = give_members(input.content, EnableFormat, sink);
    throw_if_damaged(outcome, entries > 0);
}

void parse_7z(const Input& input, Sink& sink) {
    const std::vector<std::string> volumes = split_set(input, ".001");
    read_with_7z(input, sink, volumes.empty() ? "7z" : "7z.split", volumes);
}

/// 7z's list of members leaves out the archive's comment, which follows its name in the first header.
void parse_arj(const Input& input, Sink& sink) {
    constexpr size_t largest_header = 2604;
    std::string buffer;
    if (const std::string_view head = input.content.read(0, largest_header, buffer); head.size() > 4) {
        std::string_view rest = head.substr(std::min<size_t>(4 + static_cast<uint8_t>(head[4]), head.size()));
        rest.remove_prefix(rest.find('\0') + 1);
        sink.value(Field::body, extract::to_utf8(rest.substr(0, rest.find('\0'))));
    }
    read_with_7z(input, sink, "arj");
}

// clang-format off
constexpr auto formats = std::to_array<Format>({
    {"application/x-7z-compressed", parse_7z},
    {"application/vnd.rar", parse_rar},
    {"application/vnd.ms-cab-compressed", parse_cabinet},
    {"application/x-arj", parse_arj},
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
}  // namespace windrow::formats

void windrow_list_formats(std::span<const windrow::formats::Format>* formats) {
    *formats = windrow::formats::formats;
}
