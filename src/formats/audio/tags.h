#pragma once

#include <string>
#include <string_view>

#include "formats/sdk/description.h"
#include "model/sink.h"

namespace windrow::formats {

/// Gathers the tags of a recording, and gives the files among them as children.
class MediaTags {
  public:
    MediaTags(const Input& input, Sink& sink) : input_(input), sink_(sink) {}

    /// `key` is in any case, as Vorbis comments or FFmpeg name it. Text with no key is body.
    void add(std::string_view key, std::string_view text);
    /// `name` may be empty.
    void add_file(std::string_view name, std::string_view bytes);
    /// A value of no known meaning: its text is added, or else it becomes a child.
    void add_binary(std::string_view bytes);
    void write() const { description_.write(sink_); }

  private:
    const Input& input_;
    Sink& sink_;
    Description description_;
    uint64_t children_ = 0;
};

}  // namespace windrow::formats
