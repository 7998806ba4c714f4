#include "formats/video/recording.h"

#include <cstring>

#include "model/status.h"

namespace windrow::formats {
namespace {

constexpr int buffer_size = 32 << 10;

/// Playlists and their like are left out, since they name other files and hosts.
constexpr const char* containers = "aac,amr,asf,au,avi,caf,flv,matroska,mov,mpeg,mpegts,mpegvideo,mxf,ogg,rm";

/// FFmpeg passes over damage, and takes a file that is cut short for one that has ended. Only its log tells.
thread_local bool has_logged_error = false;

void note_error(void* /*source*/, int level, const char* /*format*/, va_list /*arguments*/) {
    has_logged_error |= level <= AV_LOG_ERROR;
}

void free_bytes(AVIOContext* bytes) {
    av_freep(&bytes->buffer);
    avio_context_free(&bytes);
}

}  // namespace

Recording::Recording(const Content& content)
    : content_(content),
      bytes_(avio_alloc_context(static_cast<uint8_t*>(av_malloc(buffer_size)), buffer_size, 0, this, read,
                                nullptr, seek),
             free_bytes),
      format_(nullptr, [](AVFormatContext* format) { avformat_close_input(&format); }),
      packet_(av_packet_alloc(), [](AVPacket* packet) { av_packet_free(&packet); }) {
    av_log_set_callback(note_error);
    AVFormatContext* format = bytes_ && packet_ ? avformat_alloc_context() : nullptr;
    if (format == nullptr) throw std::bad_alloc();
    format->pb = bytes_.get();
    format->io_open = [](AVFormatContext*, AVIOContext**, const char*, int, AVDictionary**) {
        return AVERROR(EPERM);
    };
    AVDictionary* options = nullptr;
    av_dict_set(&options, "format_whitelist", containers, 0);
    // Otherwise the tags of MP4 and QuickTime that FFmpeg has no name for are dropped.
    av_dict_set(&options, "export_all", "1", 0);
    av_dict_set(&options, "export_xmp", "1", 0);
    const int result = avformat_open_input(&format, "", nullptr, &options);
    av_dict_free(&options);
    format_.reset(format);
    if (exception_) std::rethrow_exception(exception_);
    // At a low score FFmpeg has only guessed at the container.
    if (result < 0 || format->probe_score <= AVPROBE_SCORE_RETRY)
        throw Trouble(Status::unsupported, "it is of a kind that cannot be read, or is cut short or damaged");
}

const AVPacket* Recording::read_packet() {
    av_packet_unref(packet_.get());
    has_logged_error = false;
    const int result = av_read_frame(format_.get(), packet_.get());
    if (exception_) std::rethrow_exception(exception_);
    is_damaged_ |= has_logged_error || (result < 0 && result != AVERROR_EOF);
    return result < 0 ? nullptr : packet_.get();
}

int Recording::read(void* self, uint8_t* out, int size) {
    auto& recording = *static_cast<Recording*>(self);
    if (recording.at_ >= recording.content_.size()) return AVERROR_EOF;
    try {
        const std::string_view bytes = recording.content_.read(recording.at_, size, recording.buffer_);
        std::memcpy(out, bytes.data(), bytes.size());
        recording.at_ += bytes.size();
        return static_cast<int>(bytes.size());
    } catch (...) {
        recording.exception_ = std::current_exception();
        return AVERROR(EIO);
    }
}

/// FFmpeg itself turns relative offsets into absolute ones.
int64_t Recording::seek(void* self, int64_t offset, int from) {
    auto& recording = *static_cast<Recording*>(self);
    if (from == AVSEEK_SIZE) return static_cast<int64_t>(recording.content_.size());
    if (from != SEEK_SET || offset < 0) return AVERROR(EINVAL);
    recording.at_ = offset;
    return offset;
}

}  // namespace windrow::formats
