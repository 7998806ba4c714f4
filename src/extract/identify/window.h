#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "base/simd.h"
#include "model/content.h"

namespace windrow::extract {

/// Reads content of any size through one buffer, so that many small nearby reads cost one system call.
class Window {
  public:
    explicit Window(const Content& content) : content_(content) {}

    uint64_t size() const { return content_.size(); }

    /// The bytes of `range` that are at hand: `wanted` or more, unless the range ends first.
    /// They last until the next call.
    std::string_view at_least(Slice range, size_t wanted) {
        const uint64_t end = std::min(range.end, size());
        if (range.begin >= end) return {};
        if (content_.file() == nullptr) return content_.bytes().substr(range.begin, end - range.begin);
        wanted = std::min<uint64_t>(wanted, end - range.begin);
        if (range.begin < start_ || range.begin + wanted > start_ + held_.size()) {
            held_ = {};
            held_ = content_.read(range.begin, std::max(wanted, Content::chunk_size), buffer_);
            start_ = range.begin;
        }
        return held_.substr(range.begin - start_, end - range.begin);
    }

    /// The first `count` bytes of `range`, or all if it has fewer.
    std::string_view first(Slice range, size_t count) { return at_least(range, count).substr(0, count); }

    /// Where `needle` first lies wholly in `range`; else the range's end.
    uint64_t find(Slice range, std::string_view needle) {
        for (uint64_t at = range.begin;;) {
            const std::string_view bytes = at_least({at, range.end}, 2 * needle.size());
            if (bytes.size() < needle.size()) return range.end;
            if (const size_t found = find_bytes(bytes, needle); found != bytes.npos) return at + found;
            at += bytes.size() - needle.size() + 1;
        }
    }

    template <class Take>
    void for_each_chunk(Slice range, Take take) {
        for (std::string_view bytes; !(bytes = at_least(range, 1)).empty(); range.begin += bytes.size())
            take(bytes);
    }

  private:
    const Content& content_;
    std::string buffer_;
    std::string_view held_;
    uint64_t start_ = 0;
};

}  // namespace windrow::extract
