#include "formats/sdk/format_module.h"

#include <algorithm>
#include <map>
#include <span>

#include "base/ascii.h"
#include "extract/charset/charset.h"
#include "formats/audio/tags.h"
#include "formats/video/recording.h"
#include "formats/video/subtitles.h"

namespace windrow::formats {
namespace {

/// Whether a tag only tells players how to play the file.
bool is_technical(std::string_view key) {
    const std::string name = to_lower(key);
    constexpr std::string_view starts[] = {"major_brand",
                                           "minor_version",
                                           "compatible_brands",
                                           "handler_name",
                                           "vendor_id",
                                           "language",
                                           "duration",
                                           "bps",
                                           "number_of_",
                                           "_statistics_",
                                           "mimetype",
                                           "filename",
                                           "itunsmpb",
                                           "wmfsdk",
                                           "isvbr",
                                           "deviceconformance",
                                           "encoding params",
                                           "gapless_playback",
                                           "itunnorm"};
    return std::ranges::any_of(starts, [&](std::string_view start) { return name.starts_with(start); });
}

/// The title of a chapter or a stream is not that of the file.
void add_tags(const AVDictionary* dictionary, bool is_of_file, MediaTags& tags) {
    for (const AVDictionaryEntry* tag = nullptr;
         (tag = av_dict_get(dictionary, "", tag, AV_DICT_IGNORE_SUFFIX)) != nullptr;) {
        const std::string_view key = tag->key;
        if (key == "xmp") {
            tags.add_file({}, tag->value);
        } else if (!is_technical(key)) {
            tags.add(is_of_file || key == "creation_time" ? key : "", tag->value);
        }
    }
}

void add_attachment(const AVStream& stream, MediaTags& tags) {
    const AVDictionaryEntry* name = av_dict_get(stream.metadata, "filename", nullptr, 0);
    const auto add = [&](const uint8_t* bytes, int size) {
        tags.add_file(name != nullptr ? name->value : "",
                      {reinterpret_cast<const char*>(bytes), static_cast<size_t>(size)});
    };
    add(stream.attached_pic.data, stream.attached_pic.size);
    if (stream.codecpar->codec_type == AVMEDIA_TYPE_ATTACHMENT)
        add(stream.codecpar->extradata, stream.codecpar->extradata_size);
}

/// Reads packets only as long as there may be subtitles among them.
Outcome read_subtitles(Recording& recording, Sink& sink) {
    // In a container without a header, such as MPEG's, streams and tags turn up among the first packets.
    constexpr int64_t reach_of_search = int64_t{4} << 20;
    const bool lacks_header = (recording->ctx_flags & AVFMTCTX_NOHEADER) != 0;
    std::map<int, Subtitles> texts;
    Outcome outcome;
    for (unsigned known = 0;;) {
        for (; known < recording->nb_streams; ++known) {
            AVStream& stream = *recording->streams[known];
            if (stream.codecpar->codec_type != AVMEDIA_TYPE_SUBTITLE) {
                if (!lacks_header) stream.discard = AVDISCARD_ALL;
            } else if (Subtitles subtitles(*stream.codecpar); subtitles.is_readable()) {
                texts.emplace(stream.index, std::move(subtitles));
            } else {
                outcome = {Status::partial, "some of its subtitles are pictures, or in an unknown form"};
            }
        }
        if (texts.empty() && (!lacks_header || avio_tell(recording->pb) > reach_of_search)) break;
        const AVPacket* packet = recording.read_packet();
        if (packet == nullptr) break;
        if (const auto text = texts.find(packet->stream_index);
            text != texts.end() && !text->second.add(*packet))
            outcome = {Status::partial, "some of its subtitles are damaged"};
    }
    for (const auto& [index, subtitles] : texts) sink.value(Field::body, extract::to_utf8(subtitles.text()));
    return recording.is_damaged() && !texts.empty() ? Outcome{Status::partial, "it is cut short or damaged"}
                                                    : outcome;
}

void parse_video(const Input& input, Sink& sink) {
    Recording recording(input.content);
    const Outcome outcome = read_subtitles(recording, sink);
    MediaTags tags(input, sink);
    add_tags(recording->metadata, true, tags);
    // Ogg keeps the tags of the file with its streams.
    const bool is_ogg = std::string_view(recording->iformat->name) == "ogg";
    for (const AVStream* stream : std::span(recording->streams, recording->nb_streams)) {
        add_tags(stream->metadata, is_ogg, tags);
        add_attachment(*stream, tags);
    }
    for (const AVChapter* chapter : std::span(recording->chapters, recording->nb_chapters))
        add_tags(chapter->metadata, false, tags);
    tags.write();
    if (!outcome.ok()) throw Trouble(outcome.status, outcome.reason);
}

}  // namespace
}  // namespace windrow::formats

void windrow_list_formats(std::span<const windrow::formats::Format>* formats) {
    using namespace windrow::formats;
    static constexpr Format list[] = {
        {"video/*", parse_video}, {"audio/*", parse_video}, {"application/*", parse_video}};
    *formats = list;
}
