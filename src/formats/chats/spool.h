#pragma once

#include <string>
#include <string_view>

#include "base/file.h"
#include "model/content.h"

namespace windrow::formats::chats {

/// Holds any number of bytes: a few in memory, and more in a file without a name.
class Spool {
  public:
    /// `scratch` must outlast it.
    explicit Spool(const std::string& scratch) : scratch_(scratch) {}

    /// Returns where they lie.
    Slice append(std::string_view bytes);
    uint64_t size() const { return written_ + pending_.size(); }
    /// Valid until the next change.
    Content content();
    void clear();

  private:
    void flush();

    const std::string& scratch_;
    File file_;
    uint64_t written_ = 0;
    std::string pending_;
};

/// Calls `take` with the bytes of `range`, in pieces.
template <class Take>
void read_range(const Content& content, Slice range, Take take) {
    std::string buffer;
    for (uint64_t at = range.begin; at < range.end; at += Content::chunk_size)
        take(content.read(at, std::min<uint64_t>(Content::chunk_size, range.end - at), buffer));
}

}  // namespace windrow::formats::chats
