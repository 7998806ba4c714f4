#include "formats/video/subtitles.h"

#include <string_view>

namespace windrow::formats {
namespace {

/// FFmpeg gives every subtitle as an event of ASS: eight fields, and then text with styles in braces.
void append_event(std::string& out, std::string_view event) {
    constexpr int speaker_field = 3;
    for (int field = 0; field < 8; ++field) {
        const size_t end = event.find(',');
        if (field == speaker_field && end != 0) out.append(event.substr(0, end)).append(": ");
        event.remove_prefix(end + 1);
    }
    for (size_t at = 0; at < event.size(); ++at) {
        const std::string_view pair = event.substr(at, 2);
        if (pair == "{\\") {
            at = std::min(event.find('}', at), event.size());
        } else if (pair == "\\N" || pair == "\\n" || pair == "\\h") {
            out += ' ';
            ++at;
        } else {
            out += event[at];
        }
    }
    out += '\n';
}

}  // namespace

Subtitles::Subtitles(const AVCodecParameters& parameters)
    : decoder_(nullptr, [](AVCodecContext* decoder) { avcodec_free_context(&decoder); }) {
    const AVCodec* codec = avcodec_find_decoder(parameters.codec_id);
    if (codec == nullptr ||
        (avcodec_descriptor_get(parameters.codec_id)->props & AV_CODEC_PROP_TEXT_SUB) == 0)
        return;
    decoder_.reset(avcodec_alloc_context3(codec));
    if (!decoder_) throw std::bad_alloc();
    decoder_->sub_charenc_mode = FF_SUB_CHARENC_MODE_IGNORE;
    if (avcodec_parameters_to_context(decoder_.get(), &parameters) < 0 ||
        avcodec_open2(decoder_.get(), codec, nullptr) < 0)
        decoder_.reset();
}

bool Subtitles::add(const AVPacket& packet) {
    AVSubtitle subtitle{};
    int is_complete = 0;
    // Before FFmpeg 6 the packet is not declared const, though it is left as it is.
    if (avcodec_decode_subtitle2(decoder_.get(), &subtitle, &is_complete, const_cast<AVPacket*>(&packet)) < 0)
        return false;
    const std::unique_ptr<AVSubtitle, void (*)(AVSubtitle*)> owner(&subtitle, avsubtitle_free);
    for (unsigned number = 0; number < subtitle.num_rects; ++number) {
        if (const char* event = subtitle.rects[number]->ass) append_event(text_, event);
    }
    return true;
}

}  // namespace windrow::formats
