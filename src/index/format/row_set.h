#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace windrow::index {

/// A set of a segment's rows, as a bitmap.
class RowSet {
  public:
    static constexpr uint32_t none = UINT32_MAX;

    bool contains(uint32_t row) const {
        return row / 64 < words_.size() && (words_[row / 64] >> row % 64 & 1) != 0;
    }

    void insert(uint32_t row) {
        if (row / 64 >= words_.size()) words_.resize(row / 64 + 1);
        words_[row / 64] |= uint64_t{1} << row % 64;
    }

    /// Requires that it is there.
    void erase(uint32_t row) { words_[row / 64] &= ~(uint64_t{1} << row % 64); }
    bool operator==(const RowSet&) const = default;

    /// The first row from `row` on, or none.
    uint32_t next(uint32_t row) const;

    /// With a format version, for a file or a message.
    std::string encode() const;
    static RowSet decode(std::string_view bytes, std::string_view path);

  private:
    std::vector<uint64_t> words_;
};

}  // namespace windrow::index
