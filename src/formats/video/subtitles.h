#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
}

#include <memory>
#include <string>

namespace windrow::formats {

/// Gathers the text of one stream of subtitles, a line for each.
class Subtitles {
  public:
    explicit Subtitles(const AVCodecParameters& parameters);

    /// False if they are pictures, or FFmpeg has no decoder for them.
    bool is_readable() const { return decoder_ != nullptr; }
    /// Returns whether the packet could be decoded.
    bool add(const AVPacket& packet);
    /// In the charset that the file has.
    const std::string& text() const { return text_; }

  private:
    std::unique_ptr<AVCodecContext, void (*)(AVCodecContext*)> decoder_;
    std::string text_;
};

}  // namespace windrow::formats
