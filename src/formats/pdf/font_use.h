#pragma once

#include <bitset>
#include <cstddef>

namespace windrow::formats {

/// What one font has drawn on a page, to tell whether it gives the right characters.
class FontUse {
  public:
    /// `character` is what the font gives for `code`; 0 if nothing.
    void add(unsigned code, unsigned character);
    /// Whether it seems to have drawn words, and to have given something else.
    bool is_unreadable() const;

  private:
    std::bitset<256> codes_;
    std::bitset<128> odd_signs_seen_;
    size_t all_ = 0;
    size_t meaningless_ = 0;
    size_t signs_ = 0;
    size_t letters_ = 0;
    size_t common_letters_ = 0;
    size_t accented_ = 0;
};

}  // namespace windrow::formats
