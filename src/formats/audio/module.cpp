#include "formats/sdk/format_module.h"

#include <fileref.h>
#include <id3v2header.h>

#include "base/ascii.h"
#include "base/bytes.h"
#include "extract/identify/file_types.h"
#include "formats/audio/content_stream.h"
#include "formats/audio/tag_reader.h"
#include "formats/builtin/text/readable_strings.h"
#include "formats/sdk/numbers.h"
#include "formats/sdk/registry.h"
#include "formats/sdk/text_sink.h"

namespace windrow::formats {
namespace {

constexpr size_t npos = std::string_view::npos;

void add_strings(std::string_view bytes, MediaTags& tags) {
    TextSink strings;
    give_readable_strings({Content(bytes), extract::types::unknown}, strings);
    tags.add({}, strings.lines);
}

/// WAV and AIFF have many chunks that TagLib passes over, with a recorder's notes or the names of markers.
void add_other_chunks(const Content& content, bool is_big_endian, MediaTags& tags) {
    constexpr size_t header_size = 8;
    constexpr size_t largest_chunk = size_t{16} << 20;
    constexpr std::string_view without_text = "data SSND fmt  COMM id3  ID3  fact PEAK levl";
    std::string buffer;
    for (uint64_t at = 12; at + header_size <= content.size();) {
        const std::string header(content.read(at, header_size + 4, buffer));
        const uint32_t size =
            is_big_endian ? __builtin_bswap32(load<uint32_t>(&header[4])) : load<uint32_t>(&header[4]);
        // A recorder that was cut off leaves the size of its sound at zero, so no chunk follows.
        if (header[0] < ' ' || (size == 0 && header.starts_with("data"))) return;
        if (without_text.find(header.substr(0, 4)) == npos && !header.ends_with("INFO"))
            add_strings(content.read(at + header_size, std::min<size_t>(size, largest_chunk), buffer), tags);
        at += header_size + size + size % 2;
    }
}

/// TagLib does not know Lyrics3, which lies before the last tag of an MP3.
void add_lyrics3(const Content& content, MediaTags& tags) {
    constexpr uint64_t reach = uint64_t{128} << 10;
    constexpr std::string_view opening = "LYRICSBEGIN";
    std::string buffer;
    std::string_view fields = content.read(content.size() - std::min(content.size(), reach), reach, buffer);
    const size_t start = fields.rfind(opening);
    if (start == npos) return;
    fields.remove_prefix(start + opening.size());
    if (const size_t end = fields.find("LYRICSEND"); end != npos) return tags.add({}, fields.substr(0, end));
    // In version 2, each field has three letters and then its size in five digits.
    while (fields.size() > 8 && is_letter(fields[0])) {
        const std::string_view text = fields.substr(8, number_in<size_t>(fields.substr(3, 5)));
        tags.add({}, text);
        fields.remove_prefix(8 + text.size());
    }
}

/// Whether the last page of an Ogg file is of another stream than the first.
bool has_several_streams(const Content& content) {
    constexpr uint64_t largest_page = uint64_t{64} << 10;
    constexpr size_t place_of_serial = 14;
    std::string buffer;
    const std::string first(content.read(place_of_serial, 4, buffer));
    const std::string_view tail =
        content.read(content.size() - std::min(content.size(), largest_page), largest_page, buffer);
    const size_t page = tail.rfind(std::string_view("OggS\0", 5));
    return page != npos && page + place_of_serial + 4 <= tail.size() &&
           tail.substr(page + place_of_serial, 4) != first;
}

void parse_audio(const Input& input, Sink& sink) {
    const Content& content = input.content;
    std::string buffer;
    ContentStream stream(content, "");
    ContentStream as_mp3(content, "sound.mp3");
    TagLib::FileRef file(&stream, false);
    // A tag is worth reading whatever follows it.
    if (file.isNull() && content.read(0, 3, buffer) == "ID3") file = TagLib::FileRef(&as_mp3, false);
    if (file.isNull() && input.type == "audio/ogg") {
        Input other = input;
        other.type = "video/ogg";
        return parse_as_typed(other, sink);
    }
    if (file.isNull())
        throw Trouble(Status::unsupported, "it is of a version that cannot be read, or its start is damaged");

    MediaTags tags(input, sink);
    read_tags(*file.file(), tags);
    if (input.type == "audio/mpeg") add_lyrics3(content, tags);
    if (input.type == "audio/x-wav" || input.type == "audio/x-aiff")
        add_other_chunks(content, input.type == "audio/x-aiff", tags);
    tags.write();
    if (input.type == "audio/ogg" && has_several_streams(content))
        throw Trouble(Status::partial,
                      "it holds several recordings, and only the tags of the first are read");
    if (const std::string_view head = content.read(0, TagLib::ID3v2::Header::size(), buffer);
        head.starts_with("ID3") &&
        TagLib::ID3v2::Header({head.data(), static_cast<unsigned>(head.size())}).completeTagSize() >
            content.size())
        throw Trouble(Status::partial, "it ends within its tags");
}

}  // namespace
}  // namespace windrow::formats

void windrow_list_formats(std::span<const windrow::formats::Format>* formats) {
    using namespace windrow::formats;
    static constexpr Format list[] = {{"audio/*", parse_audio}};
    *formats = list;
}
