#pragma once

#include <cstring>
#include <string_view>
#include <vector>

// Short keys differ in size from one to the next, so copying them exactly costs a wrong guess of the CPU's
// each time. With room after them, they move as whole vectors.
namespace windrow::inline base {

constexpr size_t padding = 64;

/// Bytes after which `padding` more can be read.
class PaddedView : public std::string_view {
  public:
    constexpr PaddedView(const char* bytes, size_t size) : std::string_view(bytes, size) {}

    PaddedView from(size_t start) const { return {data() + start, size() - start}; }
    PaddedView first(size_t count) const { return {data(), count}; }

    /// Writes up to `padding` bytes more. Returns the end of the copy.
    char* copy_to(char* out) const {
        std::memcpy(out, data(), padding);
        if (size() > padding) [[unlikely]] {
            std::memcpy(out, data(), size());
        }
        return out + size();
    }
};

/// Holds one value at a time, and keeps its memory for the next.
class PaddedBuffer {
  public:
    /// Where to write up to `size` bytes and their padding.
    char* room_for(size_t size) {
        if (bytes_.size() < size + padding) [[unlikely]] {
            bytes_.resize(size + padding);
        }
        return bytes_.data();
    }

    PaddedView up_to(const char* end) const {
        return {bytes_.data(), static_cast<size_t>(end - bytes_.data())};
    }

    PaddedView assign(PaddedView bytes) { return up_to(bytes.copy_to(room_for(bytes.size()))); }

    PaddedView assign(std::string_view bytes) {
        char* const out = room_for(bytes.size());
        return up_to(out + bytes.copy(out, bytes.size()));
    }

  private:
    std::vector<char> bytes_;
};

}  // namespace windrow::inline base
