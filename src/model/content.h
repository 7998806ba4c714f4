#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/file.h"

namespace windrow::inline model {

/// A view of an item's bytes: in memory when they are few, else in a file of any size.
class Content {
  public:
    explicit Content(std::string_view bytes) : bytes_(bytes), size_(bytes.size()) {}
    /// The first `size` bytes of `file`. If there is a `streamed`, note_streamed writes there.
    Content(const File& file, uint64_t size, uint64_t* streamed = nullptr)
        : file_(&file), size_(size), streamed_(streamed) {}

    uint64_t size() const { return size_; }
    /// Null when the bytes are in memory.
    const File* file() const { return file_; }
    /// All the bytes. Requires that file() is null.
    std::string_view bytes() const { return bytes_; }

    /// Up to `size` bytes from `offset`, fewer only at the end. The result may point into `buffer`.
    /// Throws Trouble (unreadable) if the file fails or has shrunk.
    std::string_view read(uint64_t offset, size_t size, std::string& buffer) const;

    /// For a reader that goes from start to end: it will not come back to what lies before the offset.
    void note_streamed(uint64_t offset) const {
        if (streamed_ != nullptr) *streamed_ = offset;
    }

    /// Calls `take` with all the bytes, in order and in pieces.
    template <class Take>
    void for_each_chunk(Take take) const {
        std::string buffer;
        for (uint64_t offset = 0; offset < size_; offset += chunk_size) {
            note_streamed(offset);
            take(read(offset, chunk_size, buffer));
        }
    }

    static constexpr size_t chunk_size = size_t{256} << 10;

  private:
    std::string_view bytes_;
    const File* file_ = nullptr;
    uint64_t size_;
    uint64_t* streamed_ = nullptr;
};

/// A range of a container's bytes. Each child belongs to one slice: the one in which it starts, or, where a
/// format cannot tell, the one that lies as far through the bytes as the child lies through the list.
struct Slice {
    uint64_t begin = 0;
    uint64_t end = UINT64_MAX;
};

}  // namespace windrow::inline model
