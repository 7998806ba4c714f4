#pragma once

#include <cstdint>
#include <map>

namespace windrow::formats {

/// The ranges of a disk for which its image has wrong bytes or none.
class Gaps {
  public:
    void add(uint64_t begin, uint64_t end);
    bool overlap(uint64_t begin, uint64_t end) const;
    bool empty() const { return ends_.empty(); }

  private:
    /// By their beginnings. No two touch.
    std::map<uint64_t, uint64_t> ends_;
};

}  // namespace windrow::formats
