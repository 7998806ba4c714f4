#pragma once

extern "C" {
#include <libavformat/avformat.h>
}

#include <exception>
#include <memory>
#include <string>

#include "model/content.h"

namespace windrow::formats {

/// A file of sound or video, as FFmpeg has opened it. FFmpeg reads only the item's own bytes.
class Recording {
  public:
    /// Throws Trouble.
    explicit Recording(const Content& content);
    Recording(const Recording&) = delete;
    Recording& operator=(const Recording&) = delete;

    const AVFormatContext* operator->() const { return format_.get(); }
    /// The next packet of the streams that are not discarded; null at the end or at damage.
    const AVPacket* read_packet();
    bool is_damaged() const { return is_damaged_; }

  private:
    static int read(void* self, uint8_t* out, int size);
    static int64_t seek(void* self, int64_t offset, int from);

    const Content& content_;
    uint64_t at_ = 0;
    std::string buffer_;
    /// Exceptions must not pass through FFmpeg, so one waits here.
    std::exception_ptr exception_;
    bool is_damaged_ = false;
    std::unique_ptr<AVIOContext, void (*)(AVIOContext*)> bytes_;
    std::unique_ptr<AVFormatContext, void (*)(AVFormatContext*)> format_;
    std::unique_ptr<AVPacket, void (*)(AVPacket*)> packet_;
};

}  // namespace windrow::formats
