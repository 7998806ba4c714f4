#pragma once

#include <cstdint>
#include <map>

namespace windrow::formats {

/// Ranges of a disk, such as those for which its image has wrong bytes or none.
class Gaps {
  public:
    void add(uint64_t begin, uint64_t end);
    bool overlap(uint64_t begin, uint64_t end) const;
    bool empty() const { return ends_.empty(); }
    /// The end of each, by its beginning.
    const std::map<uint64_t, uint64_t>& ranges() const { return ends_; }

  private:
    /// By their beginnings. No two touch.
    std::map<uint64_t, uint64_t> ends_;
};

}  // namespace windrow::formats
